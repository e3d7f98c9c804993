unit_tests += {
  'launcher_units': {'sources': files('options.cpp', 'reports.cpp'), 'dependencies': [launcher_dep]},
}

foreach name : ['endings', 'places', 'stuck', 'talk', 'tenant']
  program_tests += {name: {'sources': files(name + '.c')}}
endforeach
if has_fortran
  program_tests += {
    'stuck_fortran': {'sources': files('stuck.f90'), 'dependencies': [mpifort_dep]},
  }
endif

scenario_tests += files(
  'command_line.py',
  'deadlocks.py',
  'endings.py',
  'job_files.py',
  'streams.py',
  'tenants.py',
  'terminal.py',
  'tight_places.py',
)
