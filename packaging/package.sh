#!/usr/bin/env bash
# Makes the archive, the wheel and the Debian package from one finished build.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "${1:?usage: package.sh BUILD_DIRECTORY}")
packages=$build/packages
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

version=$(meson introspect "$build" --projectinfo | jq -r .version)
prefix=$(meson introspect "$build" --buildoptions | jq -r '.[] | select(.name == "prefix").value')
machine=$(uname -m)
maintainer=${MAINTAINER:-$(git -C "$here" log -1 --format='%an <%ae>')}

# fill FILE...: replaces the @WORDS@ in them.
fill() {
  VERSION=$version MAINTAINER=$maintainer DATE=$(date -R) TAG=${tag:-} \
    perl -pi -e 's/@(VERSION|MAINTAINER|DATE|TAG)@/$ENV{$1}/g' "$@"
}

# Reports get their source lines from libdw, which a machine need not have. So it comes along, with
# what it needs and with their licences.
bundle_libdw() {
  local tree=$1 name path package
  while read -r name _ path _; do
    install -Dm644 "$path" "$tree/lib/minimpi/bundled/$name"
    package=$(dpkg-query -S "*/$(basename "$(readlink -f "$path")")" | cut -d: -f1 | head -n 1)
    install -Dm644 "/usr/share/doc/$package/copyright" \
      "$tree/share/doc/minimpi/bundled/$package-$(dpkg-query -W -f '${Version}' "$package" | tr : _)"
  done < <(ldd "$tree/libexec/minimpi-locate" | grep ' => ' | grep -Ev 'lib(c|m|gcc_s|stdc\+\+)\.so')
  cp /usr/share/common-licenses/{L,}GPL-3 "$tree/share/doc/minimpi/bundled"
  # Unlike a RUNPATH, an RPATH also serves the libraries that libdw needs.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/minimpi/bundled" "$tree/libexec/minimpi-locate"
}

make_archive() {
  local name=minimpi-$version-linux-$machine
  cp -a "$1" "$work/$name"
  tar -C "$work" --sort=name --owner=0 --group=0 -cJf "$packages/$name.tar.xz" "$name"
}

# A wheel cannot hold symbolic links.
replace_links() {
  local link target
  while read -r link; do
    target=$(readlink "$link")
    rm "$link"
    case $link in
      */bin/*)
        printf '#!/bin/sh\nexec "%s/%s" "$@"\n' "\$(dirname \"\$(readlink -f \"\$0\")\")" "$target" >"$link"
        chmod +x "$link"
        ;;
      *.so) echo "INPUT($target)" >"$link" ;;
      *) cp "$(dirname "$link")/$target" "$link" ;;
    esac
  done < <(find "$1" -type l)
}

make_wheel() {
  local root=$work/wheel tag glibc
  local data=$root/minimpi-$version.data/data info=$root/minimpi-$version.dist-info
  mkdir -p "$(dirname "$data")" "$info"
  cp -a "$1" "$data"
  replace_links "$data"
  # mpi4py's wheels look for MPICH's library. This one is empty, and brings in the stand-in.
  cc -shared -nostdlib -o "$data/lib/libmpi.so.12" -Wl,-soname,libmpi.so.12 -Wl,--no-as-needed \
    "$data/lib/minimpi/libminimpi_mpich.so" -Wl,-rpath,"\$ORIGIN/minimpi"
  glibc=$(find "$data" -type f -exec objdump -p {} + 2>/dev/null | grep -Eo 'GLIBC_[0-9.]+' |
    sort -V | tail -n 1) || true # objdump fails on the files that are text.
  tag=py3-none-manylinux_$(tr . _ <<<"${glibc#GLIBC_}")_$machine
  cp "$here"/wheel/* "$here/../LICENSE" "$info"
  fill "$info"/{METADATA,WHEEL}
  /usr/bin/python3 -m wheel pack "$root" -d "$packages" >/dev/null
}

make_deb() {
  local root=$work/deb/minimpi
  mkdir -p "$root"
  cp -a "$1" "$root/tree"
  cp -r "$here/debian" "$root"
  fill "$root"/debian/{changelog,control}
  { cat "$here/debian/copyright" && sed -n '/^Permission/,$ { s/^$/./; s/^/ /; p }' "$here/../LICENSE"; } \
    >"$root/debian/copyright"
  if ! (cd "$root" && dpkg-buildpackage --build=binary --no-sign) >"$work/log" 2>&1; then
    cat "$work/log" >&2
    return 1
  fi
  mv "$work"/deb/minimpi_*.deb "$packages"
}

rm -rf "$packages"
mkdir "$packages"
meson install -C "$build" --quiet --no-rebuild --strip --destdir "$work/stage"
tree=$work/stage$prefix
make_deb "$tree"
install -m644 "$here/../LICENSE" "$tree/share/doc/minimpi"
bundle_libdw "$tree"
make_archive "$tree"
make_wheel "$tree"
ls -1 "$packages"/*
