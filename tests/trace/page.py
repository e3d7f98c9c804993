"""--trace FILE.html, in headless Chromium and Firefox. probe.js uses the page as a person would."""

import html
import json
import os
import re
from pathlib import Path

from scenario import Scenario, mpiexec, needs, program, run, site, unsanitized

TRACED = program("traced")
PROBE = (Path(__file__).parent / "probe.js").read_text()
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


WORK = program("known_work")
# The program's own clock, so that every run draws the same page.
EXACT = "-x", "EXACT=1"
FIREFOX_SETTINGS = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "ui.systemUsesDarkTheme": 1,
}


class Browsing(Scenario):
    def look(self, *arguments, code=0):
        folder = self.folder()
        page = folder / "run.html"
        self.fails(mpiexec("--trace", page, *arguments), code)
        with page.open("a") as file:
            file.write(f"<script>{PROBE}</script>")
        seen = json.loads(re.findall("<output>({.*})</output>", self.browse(page))[-1])
        self.assertEqual((seen["errors"], seen["requests"]), ([], 0))
        self.assertFalse(seen["scrollsSideways"] or seen["isLabelCut"])
        self.assertTrue(seen["isRowInView"])
        return seen

    def test_drawn_shares_are_true_at_every_zoom(self):
        seen = self.look("--scaling", "1,4", *EXACT, WORK, "uneven", "a long command " * 100)
        for drawn, true in seen["shares"]:
            self.assertAlmostEqual(drawn, true, delta=0.03)
        self.assertEqual([true > 0.5 for _, true in seen["shares"][:4]], [True, True, False, True])
        self.assertIn("simulated", seen["totals"])
        self.assertRegex(seen["verdict"], "load balance .* most for rank 2")
        self.assertIn("4 ranks: ", seen["scaling"])
        self.assertGreater(seen["pixels"]["path"], 300)
        for words in seen["deepWords"]:
            self.assertRegex(" ".join(words), r"^[\d.]+ ms \+[\d.]+ (µs|ns) ")
        self.assertLess(seen["headingHeight"], 60)
        self.assertAlmostEqual(seen["pinched"], 4, delta=0.1)
        self.assertIn("rank 1, ", seen["keyedDetails"])
        self.has_own_looks(seen)


class WideBrowsing(Browsing):
    def test_a_rank_that_never_comes_back_has_a_mark_at_the_end(self):
        for mode, code, mark in ("spin", 124, "still running"), ("assert", 134, "crash"):
            seen = self.look("-n", 2, "--timeout", 2, program("endings"), mode, code=code)
            self.assertIn(mark, seen["words"])

    def test_a_finding_is_linked_to_its_calls(self):
        seen = self.look("-n", 2, "--check", program("wrapped"), "types", code=1)
        self.assertIn("[type-mismatch]", seen["findings"])
        self.assertEqual(
            [words[:8] for words in seen["findingDetails"]], ["MPI_Recv", "MPI_Send"] * 2
        )

    def test_many_ranks_and_sites(self):
        self.assertTrue(self.look("-n", 256, "--simulate", *EXACT, WORK, "amdahl")["wheelScrolls"])
        seen = self.look(WORK, "sites")
        self.assertIn("show more", seen["lastRow"])
        self.assertGreater(seen["rowsInAll"], 256)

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
        self.assertTrue(seen["isTipRenewed"])
        self.assertRegex(seen["arrowTip"], r"^400 B with tag 5, from rank 0 .* to rank 1")
        self.assertRegex(
            seen["receiveDetails"], r"^MPI_Wait[\s\S]*completed MPI_Irecv.*\nreceived 400 B"
        )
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


@unsanitized
@needs("firefox-esr")
class NarrowAndDark(Browsing):
    width = 400

    def browse(self, page):
        lines = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_SETTINGS.items())
        (page.parent / "user.js").write_text("".join(lines))
        flags = "--headless", "--profile", page.parent, "--window-size", f"{self.width},900"
        flags += "--screenshot", page.with_suffix(".png"), page.as_uri()
        return self.succeeds(run("firefox-esr", *flags, env={"HOME": page.parent}, timeout=200))

    def has_own_looks(self, seen):
        self.assertEqual((seen["width"], seen["paper"]), (self.width, "rgb(20, 25, 31)"))


class Firefox(NarrowAndDark, WideBrowsing):
    width = 1280


@unsanitized
@needs("chromium")
class Chromium(WideBrowsing):
    def browse(self, page):
        flags = ["--headless", "--disable-gpu", "--no-first-run", *OFFLINE.split()]
        flags += [f"--user-data-dir={page.parent}", "--window-size=1280,900"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        return html.unescape(
            self.succeeds(run("chromium", *flags, "--dump-dom", page.as_uri(), timeout=200))
        )

    def has_own_looks(self, seen):
        self.assertEqual(seen["paper"], "rgb(255, 255, 255)")


def load_tests(loader, *_):
    """The other classes are only the parts that the browsers share."""
    return loader.suiteClass(map(loader.loadTestsFromTestCase, (NarrowAndDark, Firefox, Chromium)))
