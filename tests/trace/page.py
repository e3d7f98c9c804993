"""--trace FILE.html, in headless Chromium. probe.js uses the page as a person would."""

import html
import json
import os
import re
from pathlib import Path

from scenario import Scenario, mpiexec, needs, program, run, site, unsanitized

TRACED = program("traced")
PROBE = (Path(__file__).parent / "probe.js").read_text()
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@unsanitized
@needs("chromium")
class Page(Scenario):
    def look(self, *arguments, code=0):
        folder = self.folder()
        page = folder / "run.html"
        self.fails(mpiexec("--trace", page, *arguments), code)
        with page.open("a") as file:
            file.write(f"<script>{PROBE}</script>")
        flags = ["--headless", "--disable-gpu", "--no-first-run", *OFFLINE.split()]
        flags += [f"--user-data-dir={folder}", "--window-size=1300,900"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        shown = self.succeeds(run("chromium", *flags, "--dump-dom", page.as_uri(), timeout=200))
        seen = json.loads(html.unescape(re.search("<output>(.*)</output>", shown)[1]))
        self.assertEqual((seen["errors"], seen["requests"]), ([], 0))
        return seen

    def test_lanes_tips_panels_and_gestures(self):
        name = "</script><img src=x onerror=alert(1)><!--&amp;"
        seen = self.look("-n", 4, TRACED, "ring", name)
        self.assertTrue(seen["heading"].endswith(name))
        self.assertEqual(seen["images"], 0)
        self.assertLessEqual({f"rank {rank}" for rank in range(4)}, set(seen["words"]))
        self.assertEqual(seen["arrows"], 4)
        self.assertGreater(seen["pixels"]["waiting"], 10000)
        self.assertEqual(seen["pixels"]["stuck"], 0)

        where = site("trace/traced.c", "the sum")
        call = f"MPI_Allreduce(MPI_IN_PLACE, count=10, MPI_INT, MPI_SUM, {name})"
        self.assertEqual(seen["tip"].splitlines()[:2], [call, f"rank 0, {where}"])
        self.assertIn("for rank 2", seen["tip"])
        self.assertEqual(seen["heatTip"], "rank 0 to rank 1: 400 B")
        self.assertIn(["MPI_Allreduce", where, "4"], [row[:3] for row in seen["sites"]])

        whole, zoomed, dragged, reset = seen["views"]
        self.assertTrue(whole[0] < zoomed[0] < zoomed[1] < whole[1])
        self.assertGreater(dragged[0], zoomed[0])
        self.assertEqual(reset, whole)

    def test_stuck_calls_are_marked(self):
        seen = self.look("-n", 64, program("stuck"), "tag", code=1)
        self.assertIn("deadlock", seen["failure"])
        self.assertGreater(seen["pixels"]["stuck"], 1000)

    def test_drawing_does_not_grow_with_the_calls(self):
        seen = self.look("-n", 2, "--trace-limit", 32, TRACED, "bounce", 200000)
        self.assertIn("limit of 32 MiB", seen["cut"])
        self.assertGreater(
            int(re.search(r"([\d,]+) calls", seen["totals"])[1].replace(",", "")), 1e5
        )
        self.assertLess(seen["rectangles"], 5000)
