#!/usr/bin/env bash
# The one step of action.yml: unpacks the archive, and tells the later steps where it is.
set -euo pipefail
prefix=$(mktemp -d "$RUNNER_TEMP/minimpi.XXXXXX")

if [[ -z $ARCHIVE ]]; then
  ARCHIVE=$prefix.tar.xz
  address=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$TAG/minimpi-${TAG#v}-linux-$(uname -m).tar.xz
  if ! curl --fail --silent --show-error --location --retry 3 --output "$ARCHIVE" "$address"; then
    echo "::error::cannot fetch $address; name a release's tag in 'uses', or give the input 'archive'"
    exit 1
  fi
fi
tar -xJf "$ARCHIVE" -C "$prefix" --strip-components=1
echo "$prefix/bin" >>"$GITHUB_PATH"
echo "prefix=$prefix" >>"$GITHUB_OUTPUT"
