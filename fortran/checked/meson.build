# The module mpi that `mpifort --check` finds first. It passes every buffer with its descriptor.
checked_module = custom_target(
  input: fortran_generated[4],
  output: ['checked.o', 'mpi.mod'],
  command: [
    fc.cmd_array(),
    ['-O2', '-fPIC', '-fno-omit-frame-pointer', '-J', '@OUTDIR@', '-I', '@OUTDIR@/..'],
    ['-c', '@INPUT@', '-o', '@OUTPUT0@'],
  ],
  depends: fortran_modules,
  install: true,
  install_dir: [false, get_option('includedir') / 'minimpi/checked'],
)
