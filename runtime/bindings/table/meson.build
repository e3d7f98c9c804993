# Read before include/, whose prototypes come from the table too.
generator = [python, '-B', files('../generate.py')]
check_generator = [python, '-B', files('../checked_calls.py')]
traits_generator = [python, '-B', files('../traits.py')]
table_files = files(
  '../checked_calls.py',
  '../generate.py',
  '../header.py',
  '../kinds.py',
  '../table.py',
  '../traits.py',
  'attributes.txt',
  'collectives.txt',
  'communicators.txt',
  'datatypes.txt',
  'environment.txt',
  'files.txt',
  'messages.txt',
  'operations.txt',
  'processes.txt',
  'requests.txt',
  'tools.txt',
  'windows.txt',
)
