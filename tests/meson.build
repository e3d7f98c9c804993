# Each folder adds to these lists. Everything is built into this folder of the build tree.
#
# doctest cases on the runtime's insides, in one process:
#   unit_tests += {'name': {'sources': files(...)}}
# doctest cases on MPI's interface, on real ranks (see support/ranks.hpp):
#   rank_tests += {'name': {'sources': files(...), 'ranks': [1, 2, 5]}}
# MPI_TEST_CASEs, which start their own ranks, and can expect an error or a deadlock:
#   job_tests += {'name': {'sources': files(...)}}
# A C, C++ or Fortran program that is right if it exits with 0. Without ranks, it is only built,
# for scenarios to run:
#   program_tests += {'name': {'sources': files(...), 'ranks': [3]}}
# Python unittest files (see support/scenario.py):
#   scenario_tests += files(...)
# The same, for those that build programs with an installed copy, which no sanitizer can join:
#   toolchain_tests += files(...)
#
# An entry may also have 'suite', 'timeout', 'env', 'dependencies', 'c_args', 'cpp_args',
# 'fortran_args' and 'override_options'. One with Fortran in it names mpifort_dep as a dependency.
# With 'large_counts': true, a C program is built a second time, to call the _c forms (see
# support/check.h). The suite 'threads' also runs under ThreadSanitizer.
#
# `./dev test` fails if a function was called by no test. It counts what the programs above call as
# they run (see support/call_log.c). A scenario's programs count if it gives them `env=COUNTED`.
unit_tests = {}
rank_tests = {}
job_tests = {}
program_tests = {}
scenario_tests = []
toolchain_tests = []

test_includes = include_directories('.')
doctest_main = static_library(
  'doctest_main',
  'support/doctest.cpp',
  dependencies: doctest,
  override_options: 'optimization=0',
  build_by_default: false,
)
main_dep = declare_dependency(
  link_with: static_library(
    'unit_main',
    'support/unit_main.cpp',
    dependencies: doctest,
    build_by_default: false,
  ),
)
ranks_dep = declare_dependency(
  link_with: static_library(
    'ranks_main',
    'support/ranks_main.cpp',
    dependencies: [doctest, mpi_dep.partial_dependency(includes: true, sources: true)],
    build_by_default: false,
  ),
  dependencies: mpi_dep,
)
doctest_dep = declare_dependency(
  link_with: doctest_main,
  compile_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  dependencies: doctest,
)
common_deps = [dependency('threads'), cpp.find_library('m')]

foreach folder : [
  'aarch64',
  'bench',
  'bindings',
  'cases',
  'collective',
  'construct',
  'datatype',
  'examples',
  'explore',
  'fortran',
  'frameworks',
  'generated',
  'heap',
  'io',
  'launcher',
  'limits',
  'message',
  'objects',
  'packages',
  'reduce',
  'reports',
  'rma',
  'segment',
  'stand_ins',
  'toolchain',
  'tools',
  'trace',
]
  subdir(folder)
endforeach

foreach name, entry : program_tests
  if entry.get('large_counts', false)
    program_tests += {name + '_large': entry + {'c_args': ['-DLARGE_COUNTS']}}
  endif
endforeach

call_log = []
counted = []
if get_option('b_sanitize') == 'none'
  call_log = shared_module(
    'call_log',
    'support/call_log.c',
    c_args: '-Wno-unused-parameter',
    build_by_default: false,
  )
  counted = [
    'LD_AUDIT=' + call_log.full_path(),
    'MINIMPI_CALL_LOG=' + meson.current_build_dir() / 'calls.log',
  ]
endif

# Optimising doctest's macros takes far longer than it saves.
kinds = [
  ['unit', unit_tests, [main_dep, runtime_dep, doctest_dep], ['optimization=0']],
  ['ranks', rank_tests, [ranks_dep, doctest_dep], ['optimization=0']],
  ['jobs', job_tests, [main_dep, mpi_dep, doctest_dep], ['optimization=0']],
  ['programs', program_tests, [mpi_dep], ['optimization=0', 'debug=true', 'unity=off']],
]
scenario_programs = []
foreach kind : kinds
  foreach name, entry : kind[1]
    program = executable(
      name,
      entry['sources'],
      include_directories: test_includes,
      dependencies: kind[2] + common_deps + entry.get('dependencies', []),
      # A callback's parameters are the standard's to choose.
      c_args: ['-Wno-unused-parameter', entry.get('c_args', [])],
      cpp_args: entry.get('cpp_args', []),
      fortran_args: entry.get('fortran_args', []),
      link_args: '-Wl,-z,lazy',  # For the call log.
      override_options: kind[3] + entry.get('override_options', []),
      build_by_default: false,
    )
    settings = {
      'suite': [kind[0], entry.get('suite', [])],
      'timeout': entry.get('timeout', 120),
      'env': counted + entry.get('env', []),
      'depends': [mpiexec, call_log],
    }
    if kind[0] in ['unit', 'jobs']
      test(name, program, kwargs: settings)
    else
      scenario_programs += program
    endif
    foreach ranks : entry.get('ranks', [])
      test(
        '@0@ on @1@'.format(name, ranks),
        mpiexec,
        args: ['-n', ranks.to_string(), program],
        kwargs: settings,
      )
    endforeach
  endforeach
endforeach

foreach suite, scripts : {'scenarios': scenario_tests, 'toolchain': toolchain_tests}
  foreach file : scripts
    test(
      fs.stem(file),
      python,
      args: ['-B', files('support/scenario.py'), file],
      env: {
        'MINIMPI_BUILD': meson.project_build_root(),
        'MINIMPI_PYTHON': python.full_path(),
        'MINIMPI_SANITIZER': get_option('b_sanitize'),
      },
      depends: [mpiexec, libmpi_abi, call_log, scenario_programs, has_fortran ? libmpifort_abi : []] + stand_ins,
      protocol: 'tap',
      suite: suite,
      timeout: 900,
      priority: suite == 'toolchain' ? 2 : 1,
    )
  endforeach
endforeach
