# A tag such as v1.2.3 builds the packages, tries the archive, and drafts a release with them.
name: Packages
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12 # It decides the oldest systems on which the packages run.
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && ./dev package
      - id: archive
        name: Find the archive, whose version must be the tag's
        run: |
          path="build/packages/minimpi-${GITHUB_REF_NAME#v}-linux-$(uname -m).tar.xz"
          ls "$path"
          echo "path=$path" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          archive: ${{ steps.archive.outputs.path }}
      - run: |
          mpicc examples/solver.c -o solver -lm
          mpiexec -n 4 ./solver
          mpifort examples/solver.f90 -o solver
          mpiexec -n 4 ./solver
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/packages

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes '' ./minimpi*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
