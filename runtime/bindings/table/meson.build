# Read before include/, whose prototypes come from the table too.
generator = [python, '-B', files('../generate.py')]
table_files = files(
  '../kinds.py',
  '../table.py',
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
