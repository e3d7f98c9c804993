name: Set up minimpi
description: Puts mpiexec, mpicc, mpicxx and mpifort of minimpi into PATH, on a Linux runner.
inputs:
  archive:
    description: >-
      The path of a minimpi-VERSION-linux-ARCH.tar.xz. Without it, the archive comes from the
      release whose tag the workflow names in `uses`.
    default: ''
outputs:
  prefix:
    description: The folder that has bin, include and lib.
    value: ${{ steps.unpack.outputs.prefix }}
runs:
  using: composite
  steps:
    - id: unpack
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/set_up_runner.sh"'
      env:
        ARCHIVE: ${{ inputs.archive }}
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
