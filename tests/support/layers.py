"""Fails if a folder includes one that is not below it: layers.py [SOURCE_DIRECTORY]"""

import re
import sys
from pathlib import Path

# From the top down, as in docs/architecture.md. The folders of one line are independent.
LAYERS = {
    "runtime": """
        runtime/bindings runtime/stand_ins
        runtime/tools
        runtime/tools/checker runtime/tools/scheduler runtime/tools/tracer runtime/tools/mpi_t
        runtime/tools/debugger
        runtime/tools/shared runtime/tools/instrument
        runtime/rma runtime/io
        runtime/construct
        runtime/collective
        runtime/message
        runtime/objects
        runtime/reduce
        runtime/datatype
        runtime/process runtime/heap
        runtime/finding
        runtime/protocol
        runtime/segment
        runtime/base
    """,
    "launcher": """
        launcher
        launcher/command
        launcher/explore
        launcher/run
        launcher/trace
        launcher/report
        launcher/job
        launcher/system
        runtime/finding
        runtime/protocol
        runtime/segment
        runtime/base
    """,
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


def includes(source, part):
    """Each line of that part that includes a file of ours, with the folders of the two files."""
    for file in sorted((source / part).rglob("*.[ch]*")):
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if match := INCLUDE.match(line):
                paths = (
                    root / match[1] for root in (file.parent, source / part, source / "runtime")
                )
                if included := next(filter(Path.is_file, paths), None):
                    folders = (p.resolve().parent.relative_to(source) for p in (file, included))
                    yield f"{file.relative_to(source)}:{number}", *map(str, folders)


def faults(source):
    for part, layers in LAYERS.items():
        depths = {name: n for n, line in enumerate(layers.splitlines()) for name in line.split()}
        for place, user, used in includes(source, part):
            if unlisted := [folder for folder in (user, used) if folder not in depths]:
                yield f"{place}: {unlisted[0]}/ is not a layer of {part}/ in {Path(__file__).name}"
            elif user != used and depths[used] <= depths[user]:
                yield f"{place}: {user}/ includes {used}/, which is not below it"


def main():
    source = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "../.."
    found = list(faults(source.resolve()))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
