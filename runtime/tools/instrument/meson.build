# What `mpicc --check` links into a program; see hooks.h.
instrument_sources = files(
  'accesses.c',
  'atomics.c',
  'c_library.c',
  'fortran_output.c',
  'openmp.c',
  'openmp_locks.c',
  'strings.c',
  'wide_atomics.c',
)
libminimpi_check = static_library(
  'minimpi_check',
  instrument_sources,
  c_args: ['-fno-sanitize=all', meson.get_compiler('c').get_supported_arguments('-Wno-atomic-alignment')],
  gnu_symbol_visibility: 'hidden',
  include_directories: runtime_includes,
  override_options: ['b_coverage=false', 'b_lto=false', 'optimization=2', 'unity=off'],
  install: true,
)

# Each line that begins with WRAP_ names a function whose calls the linker must lead to us.
wrapped_functions = []
foreach source : instrument_sources
  foreach line : fs.read(source).split('\n')
    if line.startswith('WRAP_')
      wrapped_functions += line.split('(')[1].split(')')[0].split(',')[0]
    endif
  endforeach
endforeach

# With this GCC instruments, but does not know it, and so does not link the sanitizer's library.
install_data('check.specs', install_dir: get_option('libdir') / 'minimpi')
