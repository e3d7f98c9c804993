stand_in_folder = get_option('libdir') / 'minimpi'

# Built even without the stand-ins, so that another MPI's programs are then refused.
without_libc = ['-fno-sanitize=all', '-fno-stack-protector', '-ffreestanding', '-nostdlib']
redirector = shared_module(
  'minimpi_redirect',
  'redirect.c',
  'static_tls.c',
  c_args: without_libc,
  link_args: without_libc,
  override_options: ['b_coverage=false', 'b_lto=false'],
  install: true,
  install_dir: stand_in_folder,
)

stand_ins = []
is_wanted = not meson.is_subproject() and get_option('b_sanitize') == 'none'
if not get_option('stand_ins').disable_auto_if(not is_wanted).allowed()
  subdir_done()
endif

# They are layers; see minimpi/layer.h.
layer_args = ['-fno-omit-frame-pointer', '-fno-plt']
layer = {
  'link_args': ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': ['exports.map', libmpi_abi],
  'override_options': ['b_lto=false'],
  'build_rpath': '$ORIGIN',
  'install_rpath': '$ORIGIN',
  'install': true,
  'install_dir': stand_in_folder,
}

foreach abi : ['mpich', 'openmpi']
  outputs = []
  foreach end : ['values.hpp', 'entry_points.cpp', 'commons.c', 'mpi.h', 'fortran.cpp']
    outputs += abi + '_' + end
  endforeach
  made = custom_target(
    output: outputs,
    command: [python, '-B', files('make_stand_in.py'), abi, '@OUTPUT@'],
    env: {
      'PYTHONPATH': ':'.join(
        meson.project_source_root() / 'runtime/bindings',
        meson.project_source_root() / 'fortran/generator',
      ),
    },
    depend_files: table_files + files(
      abi + '.txt',
      'abi.py',
      'c_side.py',
      'fortran_side.py',
      'values.py',
      '../../include/mpi.h',
      '../../fortran/extras.txt',
      '../../fortran/generator/constants.py',
      '../../fortran/generator/entry_points.py',
      '../../fortran/generator/procedures.py',
    ),
  )

  # An exception from a callback still flies through, but nothing here throws or catches one.
  c_library = shared_library(
    'minimpi_' + abi,
    [made[0], made[1], made[2], prototypes, 'adapted.cpp', 'callbacks.cpp', 'loading.cpp'],
    include_directories: [runtime_includes, '../../fortran'],
    cpp_args: [
      [layer_args, '-fvisibility=hidden', '-fno-exceptions', '-fasynchronous-unwind-tables'],
      '-DMINIMPI_VALUES="@0@"'.format(outputs[0]),
    ],
    kwargs: layer + {'install_rpath': '$ORIGIN/..'},  # For a program that runs with no launcher.
  )
  stand_ins += c_library

  if has_fortran
    # See fortran/library/commons.hpp.
    stand_ins += shared_module(
      'minimpi_@0@_commons'.format(abi),
      made[2],
      install: true,
      install_dir: stand_in_folder,
    )
    stand_ins += shared_library(
      'minimpi_@0@_fortran'.format(abi),
      [made[3], made[4], prototypes, fortran_flush],
      include_directories: [public_includes, '../../fortran'],
      cpp_args: [layer_args, lightly_optimised, '-fvisibility=hidden'],
      link_with: c_library,
      dependencies: libgfortran,
      kwargs: layer,
    )
  endif
endforeach
