runtime_sources += files(
  'checker/buffers.cpp',
  'checker/collectives.cpp',
  'checker/finding.cpp',
  'checker/leaks.cpp',
  'checker/messages.cpp',
  'checker/windows.cpp',
  'mpi_t/interface.cpp',
  'mpi_t/variables.cpp',
  'scheduler/scheduler.cpp',
  'shared/call_buffers.cpp',
  'tools.cpp',
  'tracer/tracer.cpp',
)
