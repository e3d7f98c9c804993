"""Types the commands of the README and of the pages that it lists, in order.

Each page starts in the checkout, with the variables that the README has set. In a page:
- all commands of an `sh` block must succeed;
- each `$ command` of a `console` block must print the lines under it, in which `...` is any text;
  those after gdb's prompt are its input;
- a block whose first line is a comment with a file's name is saved under that name;
- a block after `<!-- not run: REASON -->` counts as a skipped test.
"""

import os
import re
import sys
import unittest
from pathlib import Path

from sandbox import APT, InSandbox
from scenario import BUILD, SOURCE, needs_fortran

BLOCK = re.compile(r"^(?:<!-- not run: ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
NAMED = re.compile(r"(?://|!|#) ([\w/]+\.\w+)\n")
# A reader has none of these until a page has said to install them.
NOT_YET_INSTALLED = [
    "cmake",
    "doctest-dev",
    "gdb",
    "libgtest-dev",
    "python3-mpi4py",
    "python3-venv",
]
PROMPT = "(gdb) "
READER = """
sudo() { "$@"; }
echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/99-reader
export MAMBA_ALWAYS_YES=true
"""


def pages():
    listed = re.findall(r"^\| \[.*?\]\((.*?\.md)\)", (SOURCE / "README.md").read_text(), re.M)
    return ["README.md", *listed]


def squeezed(text):
    return " ".join(text.split())


class Index(unittest.TestCase):
    def test_the_readme_lists_every_page(self):
        self.assertLessEqual({f"docs/{page.name}" for page in SOURCE.glob("docs/*.md")}, {*pages()})


@needs_fortran
@unittest.skipUnless(BUILD == SOURCE / "build", "would build all again, in the folder 'build'")
class Manual(InSandbox):
    def typed(self, commands, answers=""):
        """In a shell that goes on from where the last one ended."""
        keep = f"trap '{{ declare -px && echo \"cd ${{PWD@Q}}\"; }} >{self.shell}' EXIT"
        script = "\n".join([READER, f"source {self.shell}", keep, "exec 2>&1", "set -e", commands])
        return self.inside("bash", "-c", script, cwd=SOURCE, input=answers)

    def follow(self, language, text):
        if language == "sh":
            # `set -e` would overlook a failure before `&&`.
            self.succeeds(self.typed(text.replace(" && ", "\n")))
        elif language == "console":
            for command, *shown in (part.splitlines() for part in re.split(r"(?m)^\$ ", text)[1:]):
                answers = [line.removeprefix(PROMPT) for line in shown if line.startswith(PROMPT)]
                shown = [line for line in shown if not line.startswith(PROMPT)]
                result = self.typed(command, "".join(f"{line}\n" for line in answers))
                if not shown:
                    self.succeeds(result)
                for piece in (piece for line in shown for piece in line.split("...")):
                    self.assertIn(squeezed(piece), squeezed(result.stdout))
        elif named := NAMED.match(text):
            self.succeeds(self.typed(f"cat >{named[1]} <<'END_OF_FILE'\n{text}END_OF_FILE"))

    def test_every_command(self):
        self.step(*APT, "purge", *NOT_YET_INSTALLED)
        self.shell = self.folder() / "shell"
        # A version manager changes PATH for us. With another Python, all would be built again.
        python = Path(os.environ.get("MINIMPI_PYTHON", sys.executable))
        at_start, after_readme = f"export PATH={python.parent}:$PATH", ""
        for page in pages():
            self.shell.write_text(after_readme or at_start)
            for reason, language, text in BLOCK.findall((SOURCE / page).read_text()):
                with self.subTest(page=page, block=text.splitlines()[0]):
                    if reason:
                        self.skipTest(reason)
                    self.follow(language, text)
            after_readme = after_readme or self.shell.read_text()
