"""A folder in which to run the real program on Python workloads."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from cmake_project import CALL, CLOCK, PROJECT
from old_code import write_make_project

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["GPUBENCH_BUILD"]).resolve()
# The nvcc that gpubench takes, since code from a newer one does not link with its own.
TOOLKITS = [f"{os.environ[name]}/bin" for name in ("CUDA_HOME", "CUDA_PATH") if os.getenv(name)]
NVCC = shutil.which("nvcc", path=":".join([*TOOLKITS, os.environ["PATH"], "/usr/local/cuda/bin"]))
# Samples this short are rarely interrupted, and the gate is this wide, so that a busy machine
# cannot change a verdict.
STEADY = "chunk = 1\nsamples = 41\ncache = 'warm'\ngate.time = '50%'\n"
collect_ignore = ["cases", "fakes"]


class Box:
    root = HERE.parents[1]
    build = BUILD
    program = BUILD / "bin/gpubench"

    def __init__(self, folder, on_gpu=False):
        self.folder = folder
        self.device = "0" if on_gpu else "host"
        self.defaults = f"interpreter = '{sys.executable}'\n" + ("" if on_gpu else STEADY)
        own = ("CI", "GITHUB_", "GPUBENCH_", "GIT_", "CTEST_", "PYTEST_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env["GPUBENCH_CACHE"] = str(folder / ".cache")
        if not on_gpu:
            # Python would take a file that is rewritten within a second for unchanged.
            self.env |= {"PYTHONPATH": str(HERE / "fakes"), "PYTHONDONTWRITEBYTECODE": "1"}

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def spec(self, keys):
        self.write("s.toml", f"[defaults]\n{self.defaults}[[bench]]\nname = 'b'\n{keys}\n")

    def call(self, *command, code=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout[-6000:] + done.stderr
        return done

    def gpubench(self, *arguments, code=0):
        return self.call(self.program, *arguments, "--device", self.device, code=code)

    def run(self, *flags, code=0, spec="s.toml"):
        """The cases of a run, by what follows the bench in their ids."""
        done = self.gpubench("run", spec, "--report", "json", *flags, code=code)
        cases = json.loads(done.stdout)["cases"]
        return {"/".join(case["id"].split("/")[2:]): case for case in cases}

    def verdicts(self, *flags, code=0):
        cases = self.run("--ci", *flags, code=code)
        return {
            name: case["verdict"]["result"] if "verdict" in case else case["status"]
            for name, case in cases.items()
        }

    def update(self, *flags):
        self.gpubench("baseline", "update", "s.toml", *flags)

    def commit(self):
        self.write(".gitignore", ".cache\nbaselines\n.venv\n__pycache__\n")
        self.call("git", "init", "-q")
        self.call("git", "add", ".")
        self.call("git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-qm", "work")


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path)


@pytest.fixture(scope="session")
def gbench_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("gbench") / "bench"
    source = HERE / "cases/gbench_program.cpp"
    subprocess.run(["c++", source, "-o", program, "-lbenchmark"], check=True)
    return program


@pytest.fixture
def gpu(tmp_path):
    return Box(tmp_path, on_gpu=True)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("installed"))
    box.call("cmake", "--install", box.build, "--prefix", box.folder)
    return box.folder


@pytest.fixture
def made(box):
    write_make_project(box)
    return box


@pytest.fixture
def project(box, prefix):
    box.defaults = "chunk = 1\nsamples = 41\ngate.time = '50%'\n"
    box.write("CMakeLists.txt", PROJECT)
    box.write("clock.cpp", CLOCK)
    box.write("my include/waits.hpp", "int wait_a_while();\n")
    box.write(
        "waits.cpp",
        "void spin(int);\nint wait_a_while() { spin(SLOW ? 100 : 20); return ANSWER; }\n",
    )
    box.spec(CALL)
    box.commit()
    box.write(".git/info/exclude", "build\n")

    def make(*flags):
        box.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DANSWER=42", *flags)
        box.call("cmake", "--build", "build")

    box.make = make
    return box
