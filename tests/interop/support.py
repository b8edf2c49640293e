"""What the tests that read gpubench's output with other programs share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPUBENCH_BUILD"])
RECORDED = ROOT / "tests/recorded"
HOSTILE = [
    "s/k<float, 4>/a=\"b\"&'c' #1",
    "=cmd|' /C calc'!A0/b",
    "s/`x` | *y* \\| [z](http://e) @user",
    "s/</title></svg><script>alert(1)</script><img src=x>",
    "s/100%0A::error::x ]]> \x1b[2J \uffff é",
]
COMPILER = "a.cu(3): error\n::error::forged\n```\n<b>x</b> ##[error]forged\n</CTestMeasurement>"
SPIN = """[defaults]
chunk = 1
samples = 41
gate.time = "50%"
[[bench]]
name = "spin"
kernel = "builtin:spin"
axes = { k = [1, 2, 3] }
params = { ns = "20000 * k" }
"""


def results(cases):
    device = {"kind": "cuda", "name": "A <b>GPU</b>", "key": "gpu"}
    return json.dumps({"format": "gpubench", "version": 1, "device": device, "cases": cases})


def timed(name, ns):
    rounds = [ns * (1 + k / 1000) for k in range(-2, 3)]
    return {
        "id": name,
        "location": {"file": "specs/a,b:c.toml", "line": 7},
        "timing": {"time_ns": ns, "rounds_ns": rounds},
        "metrics": {"gpu_gib_s": 5.5, "x__" + "long_" * 20 + "name.sum": 3},
    }


class Case(unittest.TestCase):
    def setUp(self):
        self.maxDiff = None
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        own = ("CI", "GITHUB_", "GPUBENCH_", "GIT_", "CTEST_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env["PATH"] = f"{BUILD / 'bin'}:{self.env['PATH']}"
        self.env["GPUBENCH_CACHE"] = str(self.folder / ".cache")

    def call(self, *command, code=0, cwd=None, **env):
        done = subprocess.run(
            command, cwd=cwd or self.folder, env=self.env | env, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    def write_hostile_run(self):
        """Every hostile name regresses; one case does not build, one has a time of zero."""
        zero = {"id": "s/zero", "timing": {"time_ns": 0}}
        broken = {"id": "s/broken", "status": "build_failed", "reason": COMPILER}
        old = [timed(name, 100) for name in ["s/same", *HOSTILE]]
        new = [timed("s/same", 100), *(timed(n, 200 - i) for i, n in enumerate(HOSTILE))]
        (self.folder / "old.json").write_text(results([*old, zero]))
        (self.folder / "new.json").write_text(results([*new, zero, broken]))
        self.call("gpubench", "compare", "old.json", "new.json", "--out", "run.json", code=3)
