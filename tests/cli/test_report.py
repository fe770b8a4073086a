"""colltool report, on stored files."""

import json
import xml.etree.ElementTree as tree

import harness

# As the first release wrote it.
FIRST_RELEASE = {"version": 1, "ranks": 2, "seconds": 10.0, "calls": [
    {"collective": "allreduce", "ranks": 2, "min_bytes": 8, "max_bytes": 8, "component": "native", "algorithm": "", "reason": "the setting disable says so",
     "count": 1000, "bytes": 8000, "min_seconds": 3.0, "mean_seconds": 4.0, "max_seconds": 5.0, "share": 0.4}]}
MARKUP = "<script>'\x1b[2J"


def report_of(ranks, late_rank, mean_seconds=2.0, wait_seconds=1.5):
    site = {"function": MARKUP, "file": "/src/cg.c", "line": 12, "count": 1000, "seconds": mean_seconds, "wait_seconds": wait_seconds}
    row = {**FIRST_RELEASE["calls"][0], "ranks": ranks, "component": "shm", "algorithm": MARKUP, "reason": MARKUP, "mean_seconds": mean_seconds,
           "share": mean_seconds / 10, "wait_seconds": wait_seconds, "late_ranks": [late_rank], "sites": [site]}
    is_late = [rank == late_rank for rank in range(ranks)]
    by_rank = {"seconds": [mean_seconds] * ranks, "wait_seconds": [wait_seconds * (not late) for late in is_late],
               "late_seconds": [wait_seconds * late for late in is_late], "times_last": [1000 * late for late in is_late]}
    return {**FIRST_RELEASE, "ranks": ranks, "program": MARKUP, "hosts": [MARKUP], "calls": [row], "by_rank": by_rank}


class StoredReports(harness.Case):
    def store(self, name, report):
        return self.write(name, json.dumps(report))

    def page_of(self, *files):
        self.colltool("report", *files, "--html", self.folder / "page.html")
        text = (self.folder / "page.html").read_text()
        self.assertNotRegex(text, r"<script|\bnan\b|\binf\b|src=|href=")
        return tree.fromstring(text)

    def test_the_verdict_comes_from_the_figures(self):
        text = self.colltool("report", self.store("late.json", report_of(16, 5))).stdout
        for part in ("took 20.0% of the run", "75.0% was waiting for the last rank, above all for rank 5", "at most 5.0% of the run", "(cg.c:12), where rank 5"):
            self.assertIn(part, text)
        self.assertNotIn("\x1b", text)
        for report, advice in ((report_of(2, 1, 0.1, 0), "look elsewhere"), (report_of(2, 1, 2, 0), "--learn"), (FIRST_RELEASE, "because the setting disable")):
            self.assertIn(advice, self.colltool_json("report", self.store("other.json", report))["verdict"][-1])

    def test_a_disturbed_row_does_not_swell_what_was_saved(self):
        """Its 1,000 calls took 0.5 s without waiting."""
        for usual, saved in ((1e-4, 0.2), (1e-3, 1.0)):
            report = {**report_of(2, 1), "learn": True}
            report["calls"][0].update(gain=3, usual_seconds=usual)
            self.assertAlmostEqual(self.colltool_json("report", self.store("learned.json", report))["saved_seconds"], saved)

    def test_the_first_releases_report_opens_whole(self):
        old = self.store("old.json", FIRST_RELEASE)
        self.assertLessEqual(FIRST_RELEASE["calls"][0].items(), self.colltool_json("report", old)["calls"][0].items())
        self.assertNotIn("was waiting", self.colltool("report", old).stdout)
        self.assertIn("has no waiting", "".join(self.page_of(old).itertext()))

    def test_two_side_by_side(self):
        old, first, second = (self.store(f"{at}.json", each) for at, each in enumerate([FIRST_RELEASE, report_of(2, 1), report_of(2, 0, 3, 2.75)]))
        self.assertAlmostEqual(self.colltool_json("report", old, first)["calls"][0]["speedup"], 2)
        self.assertRegex(self.colltool("report", first, second).stdout, r"allreduce 8 on 2 +1000 +1000 +2 s +3 s +75.0% +91.7% +2.00x")
        self.assertIn("B: Who waited", "".join(self.page_of(first, second).itertext()))

    def test_the_page_stays_small_and_shows_one_late_rank_of_many(self):
        page = self.page_of(self.store("large.json", report_of(4096, 3001)))
        self.assertIn("rank 3001: 1.5 s", [title.text for title in page.iter("title")])
        self.assertLess((self.folder / "page.html").stat().st_size, 100_000)

    def test_a_faulty_file_is_refused_with_its_place(self):
        wrong_site = report_of(2, 1)
        wrong_site["calls"][0]["sites"][0]["line"] = "12"
        for text, cause in (
            (json.dumps(wrong_site), 'entry 1 of "sites" in entry 1 of "calls" has a "line"'),
            ('{"version": 2}', "version 2"),
            ('{"version": 1, "calls": [', "not JSON"),
            ("[" * 100_000, "nested"),
        ):
            self.assertIn(cause, self.colltool("report", self.write("bad.json", text), status=1).stderr)
        self.assertIn("would replace", self.colltool("report", self.folder / "bad.json", "--html", self.folder / "bad.json", status=2).stderr)
