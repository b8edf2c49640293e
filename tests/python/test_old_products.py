"""A library, a program or a package that lacks the change under test gives no pass."""

import os
import sys
import time

import numpy
import pytest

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


@pytest.fixture
def made(box):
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
    return box


def start(box, use, target="all"):
    box.defaults = "gate.time = '50%'\n" + ("" if "gbench" in use else "chunk = 1\nsamples = 41\n")
    box.spec(use)
    box.commit()
    box.write(".git/info/exclude", "out\nsite-packages\n")
    box.call("make", target)
    box.update()


def doubt(box, *flags):
    """Why the one case is not judged."""
    (case,) = box.run("--ci", *flags, code=4).values()
    assert case["verdict"]["result"] == "undecided"
    return case["verdict"]["reason"]


def behind(box):
    (case,) = box.run("--threshold", "10000%").values()
    assert case["products"] and "old code" not in case["verdict"].get("reason", "")
    return [each["behind"] for each in case["products"] if {"behind", "hash"} <= each.keys()]


@pytest.mark.parametrize("use", USES)
def test_a_header_that_the_makefile_does_not_list(made, use):
    start(made, USES[use], "out/bench" if "gbench" in USES[use] else "out/libwaits.so")
    made.edit("include/factor.hpp", "1", "5")
    made.call("make", "out/libwaits.so")
    assert "out/libwaits.so is older than include/factor.hpp" in doubt(made)
    made.call("make", "-B", "out/libwaits.so")
    assert behind(made) == []


def test_a_baseline_from_the_tools_own_json_does_not_excuse_an_old_program(made):
    start(made, USES["program"], "out/bench")
    made.call("out/bench", "--benchmark_out=old.json", "--benchmark_min_time=0.01")
    made.update("--all", "--from", "old.json")
    assert set(made.verdicts().values()) == {"same"}
    made.edit("bench.cpp", "1e-3", "5e-3")
    assert "out/bench is older than bench.cpp" in doubt(made)


def test_a_flag_that_make_does_not_build_again_for(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "all:", "TEST_CXXFLAGS = -O0\ntool: tool.cpp\n\tc++ -O1 -DX $<\nall:")
    made.edit("Makefile", "-O2", "-O2 -Wall")
    assert behind(made) == []
    for old, new in ("-O2", "-O0"), ("STEP = 20", "STEP = 100"), ("CHECKED ?= 0", "CHECKED ?= 1"):
        made.edit("Makefile", old, new)
        assert "out/libwaits.so is older than Makefile" in doubt(made)
        made.edit("Makefile", new, old)


@pytest.mark.parametrize("where, line", [
    ("conf/make.inc", "CXXFLAGS += -DMODE=1"),
    ("Makefile", "out/libwaits.so: CXXFLAGS += -DMODE=1"),
    ("Makefile", "MODE = -DMODE=1\n$(LIBRARY): MORE = $(MODE)"),
    ("Makefile", "all: CXXFLAGS += -DMODE=1"),
    ("Makefile", "all:\n\t$(MAKE) out/bench CXXFLAGS='-DMODE=1'"),
    ("Makefile", "waits.o: waits.cpp\n\tc++ -DMODE=1 -c $<"),
    ("Makefile", "$(OUT)/%.o: %.cpp\n\tc++ -DMODE=1 -c $<"),
])
def test_a_flag_in_an_included_file_or_in_one_rule(made, where, line):
    made.write("conf/make.inc", "")
    others = "out/%.o: tests/tools/%.cpp\n\tc++ -DTOOL=1 -c $<\nclean:\n\trm -fr out\n"
    made.edit("Makefile", "all:", "LIBRARY = out/libwaits.so\ninclude conf/make.inc\nall:")
    made.edit("Makefile", "all:", others + "all:")
    made.write(where, (made.folder / where).read_text() + line + "\n")
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "clean:", "out/asan/%.o: %.cpp\n\tc++ -fsanitize=address -c $<\nclean:")
    for old, new in ("TOOL=1", "TOOL=5"), ("rm -fr", "rm -f"), ("mkdir -p", "@mkdir -m 755 -p"):
        made.edit("Makefile", old, new)
    assert behind(made) == []
    made.edit(where, "MODE=1", "MODE=5")
    assert "out/libwaits.so is older than" in doubt(made)


@pytest.mark.parametrize("how", [["mv"], ["ln", "-sfr"]])
def test_a_source_that_an_older_file_has_replaced(made, how):
    made.write("include/other.hpp", "constexpr int factor = 5;\n")
    start(made, CALL, "out/libwaits.so")
    made.call(*how, "include/other.hpp", "include/factor.hpp")
    for _ in "in the work tree", "in a commit":
        assert "out/libwaits.so is older than include/factor.hpp" in doubt(made)
        made.call("git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-qam", "mv",
                  "--allow-empty")
    made.call("make", "-B", "out/libwaits.so")
    assert behind(made) == []


def test_a_new_mode_or_hard_link_of_a_source_does_not_count(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("include/factor.hpp", ";", "; // As it was.")
    made.call("make", "-B", "out/libwaits.so")
    made.call("chmod", "-R", "g+w", "include")
    made.call("cp", "-al", "include", "out/snapshot")
    assert behind(made) == []


@pytest.mark.parametrize("use", ["call", "ctypes"])
def test_a_flag_in_the_specs_build_command(made, use):
    build = "\nbuild = \"make out/libwaits.so CXXFLAGS='-DSTEP=20 -O2'\""
    start(made, USES[use] + build, "out/libwaits.so")
    made.edit("s.toml", "make ", "make -s -j2 ")
    assert behind(made) == []
    made.edit("s.toml", "STEP=20", "STEP=100")
    for flags in [], ["--against", "HEAD"]:
        assert "out/libwaits.so is older than s.toml" in doubt(made, *flags)
    made.call("rm", "-r", "out")
    assert behind(made) == []


def test_a_library_of_another_checkout_however_new_it_is(made, tmp_path_factory):
    made.edit("cases.py", "out/", f"{made.folder}/out/")
    start(made, USES["ctypes"], "out/libwaits.so")
    main, branch = made.folder, tmp_path_factory.mktemp("checkout") / "branch"
    made.call("git", "worktree", "add", branch)
    made.call("cp", "-r", "baselines", branch)
    made.folder = branch
    made.edit("include/factor.hpp", "1", "5")
    made.call("make", "-B", "-C", main, "out/libwaits.so")
    assert "libwaits.so is of another checkout" in doubt(made)


def test_nor_does_linking_again_bring_the_new_flag(made):
    made.edit("Makefile", "so: waits.cpp clock.cpp", "so: waits.o clock.o")
    made.edit("Makefile", "-O2", "-O2 -fPIC")
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "STEP = 20", "STEP = 100")
    made.edit("clock.cpp", "never", "not ever")
    made.call("make", "out/libwaits.so")
    assert "waits.o is older than Makefile" in doubt(made)


def test_a_stripped_library_is_known_by_its_functions(made):
    made.edit("Makefile", "-shared", "-s -shared")
    start(made, CALL, "out/libwaits.so")
    made.edit("waits.cpp", "factor *", "5 * factor *")
    assert "is older than waits.cpp" in doubt(made)


def test_neither_a_pair_nor_only_changed_passes_it(made):
    start(made, CALL + "\nbuild = 'make out/libwaits.so'", "out/libwaits.so")
    made.edit("include/factor.hpp", "1", "5")
    made.commit()
    for flags in ["--against", "HEAD^"], ["--only-changed"]:
        assert "is older than include/factor.hpp" in doubt(made, *flags)


def test_files_that_are_not_in_the_library_do_not_count(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("tests/waits.cpp", "1", "5")
    made.edit("windows.hpp", "1", "5")
    made.edit("bench.cpp", "1e-3", "2e-3")
    assert behind(made) == []


def test_a_checkout_that_is_newer_than_a_build_of_its_commit_does_not_count(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("include/factor.hpp", ";", "; // As it was.")
    made.commit()
    time.sleep(1.1)
    made.call("make", "-B", "out/libwaits.so")
    os.utime(made.folder / "include/factor.hpp", (time.time() + 5,) * 2)
    assert behind(made) == []


def test_a_release_that_the_baseline_knows_to_be_old_may_stay(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("waits.cpp", "return 0", "return 1")
    made.gpubench("baseline", "update", "s.toml", code=3)
    assert "is older than waits.cpp" in doubt(made)
    made.update("--all")
    made.edit("waits.cpp", "return 1", "return 2")
    assert behind(made) == ["out/libwaits.so is older than waits.cpp"]


def test_a_first_baseline_does_not_make_a_stale_library_a_kept_release(made):
    start(made, CALL, "out/libwaits.so")
    made.call("rm", "-r", "baselines")
    made.edit("include/factor.hpp", "= 1", "= 2")
    made.update()
    assert behind(made) == ["out/libwaits.so is older than include/factor.hpp"]
    made.edit("include/factor.hpp", "= 2", "= 10")
    assert "is older than include/factor.hpp" in doubt(made)


def test_a_kept_release_stays_one_for_a_changed_case_and_for_a_new_one(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("waits.cpp", "return 0", "return 1")
    made.update("--all")
    for setting, new in ("seed = 5", ""), ("axes.n = [1]", "n=1"):
        made.write("s.toml", (made.folder / "s.toml").read_text() + f"\n{setting}\n")
        made.update()
        made.edit("waits.cpp", "void spin", " void spin")
        case = made.run("--threshold", "10000%")[new]
        assert "is older than" not in case["verdict"].get("reason", "")


def test_old_code_is_not_stored_whatever_its_verdict(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("waits.cpp", "return 0", "return 1")
    made.write("s.toml", (made.folder / "s.toml").read_text() + "\nseed = 5\n")
    assert "is older than waits.cpp" in made.gpubench("baseline", "update", "s.toml", code=3).stdout


def test_an_artifact_counts_as_old_as_its_own_date_unless_that_is_a_fixed_one(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("waits.cpp", "return 0", "return 1")
    made.commit()
    os.utime(made.folder / "out/libwaits.so", (time.time() - 86400,) * 2)
    assert "is older than" in doubt(made)
    # It may have been built before its commit was rebased.
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "--amend", "-qm."]
    made.call(*git, f"--date=@{int(time.time()) - 90000}")
    assert behind(made) == []
    os.utime(made.folder / "out/libwaits.so", (1, 1))
    assert behind(made) == []


def test_a_module_that_setuptools_has_only_copied_again(made):
    def install():
        made.call("cp", "out/build/lib.linux/waits.so", "out")

    made.edit("cases.py", "libwaits", "waits")
    made.edit("Makefile", "all:", "out/waits.so: out/libwaits.so\n\tcp $< $@\nall:")
    start(made, USES["ctypes"], "out/waits.so")
    made.call("install", "-D", "out/waits.so", "out/build/lib.linux/waits.so")
    made.edit("include/factor.hpp", "1", "5")
    install()
    assert "out/build/lib.linux/waits.so is older than include/factor.hpp" in doubt(made)


def test_a_built_in_workload_uses_no_product(box):
    box.defaults = "rounds = 1\n"
    box.spec("kernel = 'builtin:spin'\nparams.ns = 1000")
    box.commit()
    assert "products" not in box.run()[""]


def test_a_submodule_that_was_not_updated(made):
    def commit_inside():
        git = ["git", "-C", "include", "-c", "user.name=t", "-c", "user.email=t@invalid"]
        for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "work"]:
            made.call(*git, *words)

    made.write(".gitmodules", '[submodule "include"]\npath = include\nurl = ./include\n')
    commit_inside()
    start(made, "source = ['waits.cpp', 'clock.cpp']\ndefines.STEP = 20\ncall = 'wait_a_while()'")
    made.edit("include/factor.hpp", "1", "5")
    commit_inside()
    assert "submodule" not in made.gpubench("run", "s.toml", "--threshold", "10000%").stdout
    made.commit()
    made.call("git", "-C", "include", "checkout", "-q", "HEAD^")
    assert "the submodule include lacks the commit that is pinned" in doubt(made)


def test_a_pin_of_a_framework_that_the_comparison_lacks(box):
    box.write("Makefile", "all:\n")
    box.write("requirements.txt", f"numpy=={numpy.__version__}\npytest==1.0\n")
    box.write("cases.py", f"import numpy\n{WORK}def case(): return work\n")
    start(box, f"python = 'cases.py:case'\ninterpreter = '{sys.executable}'")
    box.edit("requirements.txt", "pytest==1", "pytest==2")
    assert behind(box) == []
    box.edit("requirements.txt", numpy.__version__, "99.1")
    assert "numpy is pinned to 99.1" in doubt(box)
    box.commit()
    box.edit("requirements.txt", "99.1", numpy.__version__)
    assert "both revisions ran" in doubt(box, "--against", "HEAD")


@pytest.mark.parametrize("at_first", ["site-packages", "src"])
def test_a_package_that_was_not_installed_again(box, at_first):
    def install():
        box.call("sh", "-c", "mkdir -p site-packages && cp -r src/ops site-packages")

    box.write("pyproject.toml", "")
    box.write("Makefile", "all:\n")
    box.write("src/ops/__init__.py", "from .work import work\n")
    box.write("src/ops/work.py", WORK)
    box.write("cases.py", "import ops\ndef case(): return ops.work\n")
    box.env["PYTHONPATH"] = str(box.folder / at_first)
    box.write(".git/info/exclude", "site-packages\n")
    install()
    start(box, f"python = 'cases.py:case'\ninterpreter = '{sys.executable}'")
    box.env["PYTHONPATH"] = str(box.folder / "site-packages")
    box.edit("src/ops/work.py", "1000", "5000")
    assert "site-packages/ops/work.py differs from src/ops/work.py" in doubt(box)
    install()
    assert behind(box) == []


def test_a_source_that_make_no_longer_lists(made):
    made.write("spare.cpp", "int spare() { return 1; }\n")
    made.write("new.cpp", "int added() { return 1; }\n")
    made.edit("Makefile", "all:", "SPARE ?= 1\nifeq ($(SPARE),1)\nMORE = spare.cpp\nendif\nall:")
    made.edit("Makefile", "clock.cpp", "clock.cpp $(MORE)")
    start(made, CALL, "out/libwaits.so")
    for old, new in ("MORE = spare.cpp", "MORE = "), ("SPARE ?= 1", "SPARE ?= 0"):
        made.edit("Makefile", old, new)
        assert "out/libwaits.so is older than Makefile" in doubt(made)
        made.edit("Makefile", new, old)
    made.edit("Makefile", "clock.cpp", "clock.cpp new.cpp")
    made.call("make", "-B", "out/libwaits.so")
    made.edit("Makefile", "all:", "clean:\nall:")
    assert behind(made) == []


def test_a_source_that_was_deleted(made):
    made.write("fast.cpp", "int fast() { return 1; }\n")
    made.edit("Makefile", "clock.cpp", "clock.cpp $(wildcard fa*.cpp)")
    start(made, CALL, "out/libwaits.so")
    (made.folder / "fast.cpp").unlink()
    for _ in "in the work tree", "in a commit":
        made.call("make", "out/libwaits.so")
        assert "out/libwaits.so still holds fast.cpp" in doubt(made)
        made.call("git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-qam", "rm",
                  "--allow-empty")
    made.call("make", "-B", "out/libwaits.so")
    assert behind(made) == []


def start_installed(box, files):
    """A case that calls `ops.work`, from what lies in site-packages."""
    for name, text in {"Makefile": "all:\n", "pyproject.toml": "", **files}.items():
        box.write(name, text)
    box.write("cases.py", "import ops\ndef case(): return ops.work\n")
    box.write(".git/info/exclude", "site-packages\n")
    box.env["PYTHONPATH"] = str(box.folder / "site-packages")
    start(box, f"python = 'cases.py:case'\ninterpreter = '{sys.executable}'")


def test_a_module_that_was_renamed_and_is_still_installed(box):
    modules = {"ops/__init__.py": "from .fast import work\n", "ops/fast.py": WORK}
    tops = "src", "site-packages"
    files = {f"{top}/{name}": text for top in tops for name, text in modules.items()}
    start_installed(box, files | {"site-packages/ops/generated.py": ""})
    assert behind(box) == []
    box.call("git", "mv", "src/ops/fast.py", "src/ops/quick.py")
    assert "site-packages/ops still holds src/ops/fast.py" in doubt(box)


@pytest.mark.parametrize(
    "file, pin",
    [("requirements.txt", "{}=={}\n"), ("uv.lock", '[[package]]\nname = "{}"\nversion = "{}"\n')],
)
def test_a_pin_of_another_package_that_the_project_imports(box, file, pin):
    start_installed(box, {
        file: pin.format("fast-ops", "1.0") + pin.format("linter", "1.0"),
        "site-packages/ops.py": WORK,
        "site-packages/fast_ops-1.0.dist-info/RECORD": "ops.py,,\n",
        "site-packages/linter-1.0.dist-info/RECORD": "linter/__init__.py,,\n",
    })
    box.edit(file, pin.format("linter", "1.0"), pin.format("linter", "2"))
    assert behind(box) == []
    box.edit(file, "1.0", "5")
    assert "fast_ops is pinned to 5, and 1.0 ran" in doubt(box)
    box.call("sh", "-c", "cd site-packages && mv fast_ops-1.0.dist-info fast_ops-5.dist-info")
    assert behind(box) == []
    assert "both revisions ran 5" in doubt(box, "--against", "HEAD")


def test_settings_that_both_revisions_of_a_pair_get(box):
    box.write("Makefile", "all:\n")
    box.write("env.sh", "export PASSES=1 COLOUR=1\n")
    box.write("pyproject.toml", "[project.entry-points.ops]\nsum = 'ops.fast:work'\n")
    box.write("cases.py", f"import os\nos.getenv('PASSES')\n{WORK}def case(): return work\n")
    box.write("plugins.py", "from importlib.metadata import entry_points\nentry_points()\n")
    start(box, f"python = 'cases.py:case'\ninterpreter = '{sys.executable}'")
    box.env |= {"PASSES": "1", "COLOUR": "5"}
    box.edit("env.sh", "COLOUR=1", "COLOUR=5")
    (case,) = box.run("--against", "HEAD", "--threshold", "10000%").values()
    assert "both revisions" not in case["verdict"].get("reason", "")
    box.edit("pyproject.toml", "fast", "plain")
    assert "pyproject.toml has changed an entry point" in doubt(box, "--against", "HEAD")
    box.edit("env.sh", "PASSES=1", "PASSES=5")
    box.env["PASSES"] = "5"
    assert "env.sh has changed PASSES" in doubt(box, "--against", "HEAD")
    box.call("git", "checkout", "env.sh", "pyproject.toml")
    box.call("git", "mv", "env.sh", "setup_env.sh")
    box.env["PASSES"] = "1"
    (case,) = box.run("--against", "HEAD", "--threshold", "10000%").values()
    assert "both revisions" not in case["verdict"].get("reason", "")
    box.call("git", "rm", "-qf", "setup_env.sh")
    del box.env["PASSES"]
    assert "env.sh has changed PASSES" in doubt(box, "--against", "HEAD")
