"""Runs clang-tidy on all the project's C++: tidy.py BUILD_DIRECTORY [FOLDER...]

Most of its time goes into the standard headers, so the sources of a folder are checked as one file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()


def compiled():
    """Each source with its command. One that the build made may stand for many that it includes."""
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = (BUILD / entry["file"]).resolve()
        is_many = re.search(r"-unity\d+$", source.stem)
        for name in re.findall(r"#include<(.*)>", source.read_text()) if is_many else [source]:
            yield (BUILD / name).resolve(), entry["command"]


def groups():
    """Sources that can be compiled together, with their flags."""
    found = defaultdict(lambda: ([], {}))
    seen = set()
    for source, command in compiled():
        if source.suffix != ".cpp" or BUILD in source.parents or source in seen:
            continue
        seen.add(source)
        name = source.parent.relative_to(SOURCE)
        if re.search(r"^int main\(|DOCTEST_CONFIG_IMPLEMENT", source.read_text(), re.MULTILINE):
            name /= source.stem
        sources, flags = found[str(name)]
        sources.append(source)
        words = shlex.split(command)
        flags.update({w: None for w in words if w.startswith(("-I", "-D", "-isystem", "-std"))})
    return {name: group for name, group in found.items() if name.startswith(wanted_folders())}


def wanted_folders():
    return tuple(sys.argv[2:]) or ("",)


def check(name, sources, flags):
    whole = BUILD / f"tidy-{name.replace('/', '-')}.cc"
    whole.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    result = subprocess.run(
        [
            "clang-tidy-19",
            "--quiet",
            f"--config-file={SOURCE / '.clang-tidy'}",
            whole,
            "--",
            *flags,
        ],
        cwd=BUILD,
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main():
    targets = json.loads((BUILD / "meson-info/intro-targets.json").read_text())
    made = [file for target in targets if target["type"] == "custom" for file in target["filename"]]
    headers = [os.path.relpath(file, BUILD) for file in made if file.endswith((".h", ".hpp"))]
    subprocess.run(["ninja", "-C", BUILD, *headers], check=True, stdout=subprocess.DEVNULL)
    largest_first = sorted(groups().items(), key=lambda item: -len(item[1][0]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda item: check(item[0], *item[1]), largest_first))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
