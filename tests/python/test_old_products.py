"""A library or a program that is older than its sources gives no pass."""

import os
import time

import pytest

from old_code import CALL, USES, behind, doubt, start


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
