"""Projects for the tests of old code, and what a run says of them."""

import sys

from cmake_project import CLOCK

MAKEFILE = """\
CXXFLAGS = -O2 -DSTEP=$(STEP)
STEP = 20
CHECKED ?= 0
ifeq ($(CHECKED),1)
CXXFLAGS += -DCHECKED
endif
all: out/libwaits.so out/bench
out/libwaits.so: waits.cpp clock.cpp
\tmkdir -p out && $(CXX) $(CXXFLAGS) -shared -fPIC $^ -o $@
out/bench: bench.cpp out/libwaits.so
\t$(CXX) $(CXXFLAGS) $< -o $@ -Lout -lwaits -lbenchmark '-Wl,-rpath,$$ORIGIN'
"""
BENCH = """\
#include <benchmark/benchmark.h>
int wait_a_while();
void row(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(1e-3); }
int linked = wait_a_while();
BENCHMARK(row)->UseManualTime();
BENCHMARK_MAIN();
"""
# It goes by the clock, so that a busy machine cannot leave a case undecided for its noise.
WORK = """\
import time
def work():
    end = time.perf_counter_ns() + 50 * 1000
    while time.perf_counter_ns() < end: pass
"""
CALL = "setup = 'int wait_a_while();'\ncall = 'wait_a_while()'\nlink = ['out/libwaits.so']"
USES = {
    "call": CALL,
    "program": "gbench = ['out/bench']",
    "script": "gbench = ['./run.sh']",
    "ctypes": f"python = 'cases.py:loaded'\ninterpreter = '{sys.executable}'",
}
IMPORTS = f"python = 'cases.py:case'\ninterpreter = '{sys.executable}'"


def write_make_project(box):
    box.write("clock.cpp", CLOCK)
    box.write("include/times.hpp", '#ifndef TIMES\n#define TIMES\n#include "factor.hpp"\n#endif\n')
    box.write("include/factor.hpp", "constexpr int factor = 1;\n")
    box.write("windows.hpp", "// 1\n")
    box.write("waits.cpp", """
        #include "include/times.hpp"
        #ifdef _WIN32
        #include "windows.hpp"
        #endif
        void spin(int);
        extern "C" int plainly() { spin(factor * STEP); return 0; }
        int wait_a_while() { return plainly(); }""")
    box.write("tests/waits.cpp", "int test_waits() { return 1; }\n")
    box.write("bench.cpp", BENCH)
    box.write("Makefile", MAKEFILE)
    box.write("run.sh", '#!/bin/sh\nexec out/bench "$@"\n')
    (box.folder / "run.sh").chmod(0o755)
    box.write("cases.py", """
        import ctypes
        def loaded(): return ctypes.CDLL("out/libwaits.so").plainly""")


def start(box, use, target="all"):
    box.defaults = "gate.time = '50%'\n" + ("" if "gbench" in use else "chunk = 1\nsamples = 41\n")
    box.spec(use)
    box.commit()
    box.write(".git/info/exclude", "out\nsite-packages\n")
    box.call("make", target)
    box.update()


def start_installed(box, files):
    """A case that calls `ops.work`, from what lies in site-packages."""
    for name, text in {"Makefile": "all:\n", "pyproject.toml": "", **files}.items():
        box.write(name, text)
    box.write("cases.py", "import ops\ndef case(): return ops.work\n")
    box.write(".git/info/exclude", "site-packages\n")
    box.env["PYTHONPATH"] = str(box.folder / "site-packages")
    start(box, IMPORTS)


def doubt(box, *flags):
    """Why the one case is not judged."""
    (case,) = box.run("--ci", *flags, code=4).values()
    assert case["verdict"]["result"] == "undecided"
    return case["verdict"]["reason"]


def behind(box):
    (case,) = box.run("--threshold", "10000%").values()
    assert case["products"] and "old code" not in case["verdict"].get("reason", "")
    return [each["behind"] for each in case["products"] if {"behind", "hash"} <= each.keys()]
