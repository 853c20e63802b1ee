"""Runs b3solver-bench as a user would. Arguments: the program, then b3solver-compare if built."""

import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
BENCH, *COMPARE = (str(Path(argument).resolve()) for argument in sys.argv[1:])
REPORT = str(ROOT / "bench/report.py")
DEVICE = os.environ.get("B3SOLVER_DEVICE") or "cpu"
HOST = "--device host --repeats 1"
SMALL = f"{HOST} --scene bricks:3"
WALKER = f"{HOST} --scene walkers:1 --seconds 1"


class CommandLine(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, flags: str, program: str = BENCH) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [program, *flags.split()], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def output(self, flags: str, program: str = BENCH) -> str:
        done = self.start(flags, program)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("\r", done.stderr)
        return done.stdout

    def records(self, flags: str, program: str = BENCH) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output("--json " + flags, program).splitlines()]

    def record(self, flags: str) -> dict[str, Any]:
        (only,) = self.records(flags)
        return only

    def refused(self, flags: str, status: int, words: str) -> None:
        with self.subTest(flags):
            done = self.start(flags)
            self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
            self.assertIn(words, done.stderr)

    def test_version_and_lists(self) -> None:
        self.assertRegex(self.output("--version"), r"^b3solver-bench \d+\.\d+\.\d+\n$")
        self.assertRegex(self.output("--list-devices"), r"(?m)^host ")
        self.assertRegex(self.output("--list-scenes"), r"(?m)^bricks +53 ")

    def test_manuals_name_every_flag_scene_and_key(self) -> None:
        page = (ROOT / "bench/b3solver-bench.1").read_text().replace("\\-", "-")
        guide = (ROOT / "docs/bench.md").read_text()
        for flag in re.findall(r"(?m)^  (--[a-z-]+)", self.output("--help")):
            self.assertTrue(flag in page and flag in guide, flag)
        scenes = [line.split()[0] for line in self.output("--list-scenes").splitlines()[1:]]
        keys = [*self.record(SMALL + " --kernels --cold"), *self.record(WALKER)]
        for word in scenes + keys:
            self.assertTrue(f"`{word}`" in guide, word)

    def test_wrong_command_lines(self) -> None:
        for flags, words in {
            "--bogus": "unknown option '--bogus'",
            "bricks": "unknown option 'bricks'",
            "--size": "--size needs a value",
            "--device --json": "--device needs a value",
            "--size 0": "whole number",
            "--size -3": "whole number",
            "--size 5x": "not '5x'",
            "--size 99999999999999999999999": "whole number",
            "--size 100000": "size of bricks is at most",
            "--scene brick": "unknown scene 'brick'",
            "--scene bricks:": "size in 'bricks:'",
            "--scene bricks,": "unknown scene ''",
            "--json=yes": "takes no value",
            "--api both": "bullet3|native",
            "--cell-size nan": "length",
            "--api bullet3 --substeps 4": "--api native",
            "--api bullet3 --scene jointed": "native API",
            "--scene bricks,tray --capture x": "one scene",
            "--replay x --scene tray": "from the file",
            "--seconds 1": "a scene that moves, not bricks",
            "--seconds 1 --scene tower": "a scene that moves, not tower",
            "--scene balls --api bullet3": "native API",
            "--scene balls --trace x": "--trace is for one solve",
            "--scene bricks,tray --cold": "one scene",
        }.items():
            self.refused(flags, 2, words)

    def test_failures(self) -> None:
        self.refused("--device no-such-device", 1, "no-such-device")
        self.refused("--device no-such-device --size 1 --cold", 1, "the cold start failed")
        self.refused(SMALL + " --memory device", 1, "no device memory")
        self.refused(SMALL + " --trace missing/trace.json", 1, "missing/trace.json")
        self.refused(SMALL + " --capture missing/step.b3c", 1, "missing/step.b3c")
        self.refused(HOST + " --replay missing.b3c", 1, "missing.b3c")

    def test_one_case_is_one_object(self) -> None:
        record = json.loads(self.output("--scene bricks --size=6 --device host --repeats 3 --json"))
        self.assertEqual((record["manifolds"], record["repeats"]), (1125, 3))
        self.assertEqual((record["api"], record["iterations"]), ("bullet3", 4))
        self.assertTrue(0 < record["min_ms"] <= record["median_ms"] <= record["max_ms"])
        self.assertTrue(0 < record["residual_rms"] < record["residual_max"] < 9.8 / 60)
        self.assertRegex(record["hash"], "^[0-9a-f]{16}$")
        self.assertIn(record["hash"], self.output(HOST + " --size 6"))

    def test_cases_run_in_order_and_are_traced(self) -> None:
        records = self.records(HOST + " --scene tray:2,worlds --scene pile --size 3 --trace t.json")
        self.assertEqual(
            [(r["scene"], r["size"], r["api"]) for r in records],
            [("tray", 2, "bullet3"), ("worlds", 3, "native"), ("pile", 3, "bullet3")],
        )
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        for process, record in enumerate(records, 1):
            spans = [e["dur"] for e in events if e["ph"] == "X" and e["pid"] == process]
            self.assertAlmostEqual(sum(spans) / 1e3, sum(s["ms"] for s in record["stages"]), 2)

    def test_hash_follows_the_problem_alone(self) -> None:
        for api, memory in ("bullet3", "malloc"), ("native", "staging"):
            flags = f"--scene pile:4 --repeats 1 --api {api}"
            expected = self.record(flags + " --device host")["hash"]
            self.assertNotEqual(self.record(flags + " --device host --seed 2")["hash"], expected)
            for change in "--shuffle 7 --check", f"--memory {memory}":
                record = self.record(f"{flags} --device {DEVICE} {change}")
                self.assertEqual(record["hash"], expected, change)
            self.assertEqual(sum(s["launches"] for s in record["stages"]), record["launches"])
            self.assertNotIn(None, [stage["floor_ms"] for stage in record["stages"]])

    def test_spare_capacity_takes_memory_and_changes_no_bit(self) -> None:
        flags = f"--scene pile:4 --repeats 1 --api native --device {DEVICE}"
        tight, roomy = self.record(flags), self.record(flags + " --capacity 4")
        self.assertEqual((roomy["hash"], roomy["capacity"]), (tight["hash"], 4))
        self.assertGreater(roomy["memory_bytes"], tight["memory_bytes"])

    def test_settings_reach_the_solver(self) -> None:
        usual = self.record(SMALL)
        self.assertLess(self.record(SMALL + " --iterations 64")["speed_rms"], usual["speed_rms"])
        self.assertEqual(self.record(SMALL + " --cell-size 7")["cell_size"], 7)
        self.assertEqual(self.record(SMALL + " --global-batches")["global_count"], 234)
        self.assertNotEqual(self.record(SMALL + " --no-sort")["hash"], usual["hash"])
        warm = self.record(SMALL + " --substeps 2")
        self.assertEqual((warm["api"], warm["substeps"]), ("native", 2))
        self.assertNotEqual(self.record(SMALL + " --substeps 2 --warm-steps 0")["hash"], warm["hash"])

    def test_substeps_follow_the_load_up_to_the_cap(self) -> None:
        heavy = f"{HOST} --scene pile:8 --substeps 4"
        free, capped = self.record(heavy), self.record(heavy + " --max-substeps 5")
        self.assertGreater(free["most_substeps"], 5)
        self.assertEqual(capped["most_substeps"], 5)
        self.refused(heavy + " --max-substeps 3", 2, "--max-substeps")

    def test_balls_fall_and_settle(self) -> None:
        balls = f"{HOST} --scene balls:3"
        settled, coarse = self.record(balls), self.record(balls + " --max-substeps 4")
        self.assertEqual((settled["kind"], settled["steps"]), ("moving", 180))
        self.assertGreater(settled["manifolds"], 2 * settled["bodies"])
        self.assertLess(settled["min_manifolds"], settled["bodies"])
        self.assertTrue(0 < settled["median_ms"] <= settled["max_ms"])
        self.assertTrue(0 < settled["median_sink"] <= settled["max_sink"] < 0.02)
        self.assertLess(settled["speed_rms"], 0.2)
        self.assertGreater(coarse["median_sink"], 2 * settled["median_sink"])

    def test_feet_lift_and_land_alike_on_each_device(self) -> None:
        walker = self.record(WALKER + " --repeats 2")
        self.assertEqual((walker["repeats"], walker["max_manifolds"]), (2, 4))
        self.assertLess(walker["min_manifolds"], 4)
        self.assertTrue(0 < walker["median_joint_gap"] <= walker["max_joint_gap"] < 0.002)
        self.assertEqual(self.record(f"{WALKER} --device {DEVICE}")["hash"], walker["hash"])

    def test_moving_scenes_become_a_chart(self) -> None:
        lines = [self.output(f"{WALKER} --json --max-substeps {most}") for most in (4, 16)]
        (self.folder / "all.jsonl").write_text("".join(lines) + self.output(SMALL + " --json --cold"))
        tables = self.output("all.jsonl --chart chart.svg", REPORT)
        self.assertEqual(tables.count("| walkers 1 |"), 2)
        self.assertIn("cold create", tables)
        chart = ElementTree.parse(self.folder / "chart.svg").getroot()
        self.assertIn("4 to 16", chart.itertext())
        self.assertEqual(len(chart.findall(".//{*}circle")), 2)

    def test_a_capture_of_another_release_is_named_as_such(self) -> None:
        done = self.start(f"{HOST} --replay {ROOT}/tests/capture/version1/solve.b3c")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("from another release, 1.0.0", done.stderr)

    def test_capture_replays_elsewhere(self) -> None:
        for api in "bullet3", "native":
            saved = self.record(f"{SMALL} --api {api} --capture step.b3c")
            replayed = self.record(f"--replay step.b3c --repeats 1 --device {DEVICE}")
            self.assertTrue(replayed["matches"])
            for key in "hash", "manifolds", "api":
                self.assertEqual(replayed[key], saved[key])
        file = self.folder / "step.b3c"
        file.write_bytes(file.read_bytes()[:-1])
        self.refused(HOST + " --replay step.b3c", 1, "B3SOLVER_ERROR_FORMAT")

    def test_no_output_overwrites_another_file_of_the_run(self) -> None:
        self.record(f"{SMALL} --capture step.b3c")
        saved = (self.folder / "step.b3c").read_bytes()
        (self.folder / "link").symlink_to("step.b3c")
        for other in "step.b3c", "./step.b3c", "link":
            self.refused(f"{HOST} --replay step.b3c --trace {other}", 2, "the same file")
            self.refused(f"{SMALL} --capture step.b3c --trace {other}", 2, "the same file")
        self.refused(f"{SMALL} --capture new --trace ./new", 2, "the same file")
        self.assertEqual((self.folder / "step.b3c").read_bytes(), saved)
        self.assertFalse((self.folder / "new").exists())

    def test_compiled_kernels_are_kept_in_the_cache_folder(self) -> None:
        usual = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        environment = {"POCL_CACHE_DIR": f"{usual}/pocl/kcache", **os.environ}
        environment["XDG_CACHE_HOME"] = str(self.folder)
        command = [BENCH, *f"--device {DEVICE} --scene bricks:3 --repeats 1 --json".split()]
        first, second = (
            subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
            for _ in range(2)
        )
        self.assertIn("compiling", first.stderr)
        self.assertNotIn("compiling", second.stderr)
        self.assertEqual(json.loads(first.stdout)["hash"], json.loads(second.stdout)["hash"])
        self.assertTrue(list(self.folder.glob("b3solver/*.b3p")))

    def test_primitives(self) -> None:
        for device in "host", DEVICE:
            rows = self.record(f"--primitives --size 999 --repeats 1 --device {device}")["primitives"]
            self.assertEqual([row["median_ms"] > 0 for row in rows], [True] * 5)

    def test_stack_is_reported_or_explained(self) -> None:
        done = self.start("--device host --scene tower:3 --json")
        if done.returncode != 0:
            self.assertIn("built without", done.stderr)
            return
        record = json.loads(done.stdout)
        self.assertTrue(record["stands"])
        self.assertLess(max(abs(record[key]) for key in ("sink", "drift", "jitter")), 0.01)

    def test_progress_shows_on_a_terminal(self) -> None:
        screen, terminal = pty.openpty()
        command = [BENCH, *SMALL.split(), "--json"]
        json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, check=True).stdout)
        self.assertIn(b"bricks 3: run 1", os.read(screen, 4096))
        os.close(screen)
        os.close(terminal)

    @unittest.skipUnless(COMPARE, "built without Bullet3")
    def test_comparison_becomes_a_report(self) -> None:
        flags = f"--scene bricks:4 --repeats 1 --device {DEVICE}"
        solves, primitives = self.records(flags + " --scene primitives:1000", COMPARE[0])
        self.assertEqual(list(self.folder.iterdir()), [])
        alone = self.record(flags)
        self.assertEqual(solves["hash"], alone["hash"])
        self.assertEqual([row["agree"] for row in primitives["primitives"]], [1, 1, 1])

        lines = "".join(json.dumps(record) + "\n" for record in (solves, primitives, alone))
        (self.folder / "all.jsonl").write_text(lines)
        self.assertEqual(self.output("all.jsonl", REPORT).count("| bricks 4 | 457 |"), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
