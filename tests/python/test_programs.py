"""Google Benchmark programs with the real library, and NVBench programs with a stand-in."""

import json
import shutil
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
STATE = "base/Elements{io}=1048576/T{ct}=F64"
SKIPPED = "sorted/Fill=1/Order=none"
ROW = "scale<float>/64/manual_time"


def unusual(verdicts):
    return {name: result for name, result in verdicts.items() if result != "same"}


def statuses(cases):
    return {name: case["status"] for name, case in cases.items() if case["status"] != "ok"}


@pytest.fixture
def gbench(box, gbench_program):
    box.defaults = ""
    shutil.copy(gbench_program, box.folder)
    box.spec("gbench = ['bench']")
    return box


@pytest.fixture
def nvbench(box):
    box.defaults = ""
    box.env["KNOBS"] = str(box.folder / "knobs")
    box.turn = lambda **knobs: box.write("knobs", json.dumps(knobs))
    box.turn()
    (box.folder / "bench").symlink_to(HERE / "fakes/nvbench_program.py")
    box.spec("nvbench = ['bench']")
    return box


def test_a_manual_time_that_is_five_percent_slower_fails(gbench):
    gbench.update()
    assert set(gbench.verdicts().values()) == {"same"}
    gbench.env["SLOW"] = "1.05"
    assert unusual(gbench.verdicts(code=1)) == {ROW: "regressed"}


def test_a_first_iteration_that_sets_up_is_not_all_that_is_timed(gbench):
    gbench.env["SETUP"] = "0.2"
    gbench.update()
    gbench.env["SLOW"] = "5"
    cases = gbench.run("--ci", code=1)
    assert cases[ROW]["verdict"]["change_pct"] > 300
    assert "first iteration is far slower" in cases[ROW]["notes"][0]


def test_a_long_operation_keeps_its_short_repetitions(gbench):
    gbench.env["SLOW"] = "100"
    case = gbench.run()[ROW]
    assert case["timing"]["time_ns"] == 64e6 and "notes" not in case


def test_a_counter_of_the_program_is_gated_and_one_that_it_lacks_is_no_pass(gbench):
    gbench.spec("gbench = ['bench']\ngate.temporary_bytes = '1%'")
    gbench.update()
    gbench.env["MEMORY"] = "90"
    gbench.verdicts()
    gbench.env["MEMORY"] = "110"
    assert set(gbench.verdicts(code=1).values()) == {"regressed"}
    gbench.edit("s.toml", "temporary_bytes = '1%'", "temporary_byte = { max = 1000 }")
    gbench.verdicts(code=4)


@pytest.mark.parametrize("fault, status", [("crash", "crashed"), ("error", "failed")])
def test_a_fault_takes_the_blame_for_its_own_benchmark(gbench, fault, status):
    gbench.env["FAULT"] = fault
    cases = gbench.run(code=3)
    assert statuses(cases) == {ROW: status} and len(cases) == 3


def test_a_benchmark_that_is_gone_is_missing(gbench):
    gbench.update()
    gbench.spec("gbench = ['bench', '--benchmark_filter=/(8|512)/']")
    assert unusual(gbench.verdicts(code=4)) == {ROW: "missing"}


def test_a_pattern_takes_each_program_under_its_name(gbench):
    (gbench.folder / "bin").mkdir()
    for name in ["a.base", "b.base", "c.other"]:
        shutil.copy(gbench.folder / "bench", gbench.folder / "bin" / name)
    gbench.spec("gbench = ['bin/*.base', '--benchmark_filter=/64/']")
    assert set(gbench.run()) == {f"a.base/{ROW}", f"b.base/{ROW}"}
    gbench.update()
    assert set(gbench.verdicts("--case", f"s/b/b.base/{ROW}")) == {f"b.base/{ROW}"}
    (gbench.folder / "bin/a.base").unlink()
    assert unusual(gbench.verdicts(code=4)) == {f"a.base/{ROW}": "missing"}


def test_shards_share_the_benchmarks_and_list_takes_them_from_the_baseline(gbench):
    gbench.update()
    parts = [set(gbench.verdicts("--shard", f"{i}/2")) for i in (1, 2)]
    assert len(parts[0] | parts[1]) == 3 and not parts[0] & parts[1]
    assert f"s/b/{ROW}" in gbench.call(gbench.program, "list", "s.toml").stdout


def test_a_pair_builds_and_runs_each_revisions_own_program(gbench):
    shutil.copy(HERE / "cases/gbench_program.cpp", gbench.folder / "bench.cpp")
    (gbench.folder / "bench").unlink()
    gbench.spec("gbench = ['bench']\nbuild = 'c++ bench.cpp -o bench -lbenchmark'")
    gbench.commit()
    gbench.edit("bench.cpp", '"SLOW", "1"', '"SLOW", "1.05"')
    assert unusual(gbench.verdicts("--against", "HEAD", code=1)) == {ROW: "regressed"}
    gbench.edit("s.toml", "build = ", "# ")
    gbench.write(".git/info/exclude", "bench\n")
    gbench.commit()
    gbench.edit("bench.cpp", '"1.05"', '"1"')
    done = gbench.gpubench("run", "s.toml", "--against", "HEAD", "--ci", code=4)
    assert "in the baseline revision, s/b: there is no program" in done.stderr


def test_bisect_names_the_commit_that_slowed_a_benchmark(gbench):
    shutil.copy(HERE / "cases/gbench_program.cpp", gbench.folder / "bench.cpp")
    (gbench.folder / "bench").unlink()
    gbench.spec("gbench = ['bench']\nbuild = 'c++ bench.cpp -o bench -lbenchmark'")
    gbench.commit()
    gbench.edit("bench.cpp", '"SLOW", "1"', '"SLOW", "1.05"')
    gbench.commit()
    slower = gbench.call("git", "rev-parse", "HEAD").stdout[:7]
    gbench.write("README", "A later commit.")
    gbench.commit()
    done = gbench.gpubench("bisect", "s.toml", "--good", "HEAD~2", "--bad", "HEAD")
    assert f"the first slow commit is\n  {slower}" in done.stdout


def test_ctest_has_a_test_for_each_benchmark(gbench, prefix):
    gbench.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.22)
        project(benchmarks LANGUAGES NONE)
        enable_testing()
        find_package(gpubench REQUIRED)
        gpubench_discover_tests(s.toml DEVICE host EXTRA_ARGS --ci)""",
    )
    gbench.update()
    gbench.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    gbench.call("ctest", "--test-dir", "build")
    gbench.env["SLOW"] = "1.05"
    failed = gbench.call("ctest", "--test-dir", "build", code=8).stdout.split("FAILED:")[1]
    assert ROW in failed and failed.count("(Failed)") == 1


def test_a_report_of_the_tools_own_json_is_no_gate(gbench):
    gbench.call("./bench", "--benchmark_out=old.json", "--benchmark_min_time=0.01")
    gbench.call(gbench.program, "report", "old.json")
    assert "new" in gbench.call(gbench.program, "report", "old.json", "--ci", code=4).stdout


def test_an_accept_ends_with_a_baseline_from_the_tools_own_json(gbench):
    override = "[[override]]\ncases = 's/*'\naccept = '600%'\nreason = 'once'\n"
    gbench.write("s.toml", (gbench.folder / "s.toml").read_text() + "\n" + override)
    gbench.call("./bench", "--benchmark_out=old.json", "--benchmark_min_time=0.01")
    gbench.update("--from", "old.json")
    gbench.env["SLOW"] = "5"
    assert unusual(gbench.verdicts(code=1)) == {ROW: "regressed"}


def test_a_renamed_bench_keeps_its_entries_and_prune_drops_one_that_it_has_lost(gbench):
    gbench.update()
    spec = (gbench.folder / "s.toml").read_text().replace("'b'", "'c'\nwas = 's/b'")
    gbench.write("s.toml", spec.replace("['bench']", "['bench', '--benchmark_filter=/64/']"))
    assert set(unusual(gbench.verdicts(code=4)).values()) == {"missing"}
    gbench.gpubench("baseline", "prune", "s.toml")
    assert set(gbench.verdicts().values()) == {"same"}


def test_a_case_that_follows_others_to_a_renamed_bench_is_judged_in_a_filtered_run(gbench):
    def split(stay, move):
        bench = "[[bench]]\nname = '{}'\ngbench = ['bench', '--benchmark_filter=/({})/']\n"
        gbench.write("s.toml", bench.format("b", stay) + bench.format("c", move) + "was = 's/b'\n")

    gbench.update()
    split("64|512", "8")
    gbench.update()
    split("512", "8|64")
    gbench.env["SLOW"] = "5"
    assert gbench.verdicts("--filter", "s/c/*/64/*", code=1) == {ROW: "regressed"}


def test_the_tools_own_json_becomes_a_baseline(gbench):
    gbench.call("./bench", "--benchmark_out=old.json", "--benchmark_min_time=0.01")
    gbench.update("--from", "old.json")
    assert set(gbench.verdicts().values()) == {"same"}
    gbench.env["SLOW"] = "1.05"
    assert unusual(gbench.verdicts(code=1)) == {ROW: "regressed"}


def test_init_knows_a_program_by_its_contents(gbench):
    assert 'gbench = ["bench"]' in gbench.call(gbench.program, "init", "bench").stdout


@pytest.mark.parametrize(
    "keys, code, message",
    [
        ("gbench = ['absent']", 3, "there is no program absent"),
        ("gbench = ['true']", 3, "lists no benchmark"),
        ("nvbench = ['bench']", 3, "lists no benchmark"),
        ("gbench = ['false']", 3, "ended with"),
        ("gbench = 'bench --flag'", 2, "no shell is involved"),
        ("gbench = ['bench']\nmethod = 'graph'", 2, "whose timer is its own"),
        ("nvbench = ['bench', '--profile']", 2, "takes no real time"),
    ],
)
def test_what_cannot_be_driven_is_named(gbench, keys, code, message):
    gbench.spec(keys)
    done = gbench.gpubench("run", "s.toml", code=code)
    assert message in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("old", [False, True])
def test_a_slower_state_fails_and_only_it_is_run_again(nvbench, old):
    nvbench.turn(old=old)
    nvbench.update()
    assert unusual(nvbench.verdicts()) == {SKIPPED: "skipped"}
    nvbench.turn(old=old, slow=1.05)
    assert unusual(nvbench.verdicts(code=1)) == {SKIPPED: "skipped", STATE: "regressed"}
    last = (nvbench.folder / "knobs.log").read_text().splitlines()[-1]
    assert last.endswith("-b 0 -a T{ct}=F64 -a Elements{io}[pow2]=20")
    assert "--timeout 0.25 --min-samples 10 " in last and "--min-time 0.001 " in last
    assert ("--stopping-criterion stdrel" in last) != old


@pytest.mark.parametrize("old", [False, True])
def test_a_number_of_samples_is_taken_however_long_it_lasts(nvbench, old):
    nvbench.turn(old=old)
    nvbench.spec("nvbench = ['bench', '-b', 'base']\nsamples = 70")
    nvbench.update()
    last = (nvbench.folder / "knobs.log").read_text().splitlines()[-1]
    assert "--min-samples 70 " in last and "--timeout" not in last
    assert ("--min-time 1e-5 " if old else "--target-samples 70 ") in last


def test_slow_launches_just_after_the_set_up_are_no_regression(nvbench):
    nvbench.update()
    # So many were slow in CUB's sum of 1 GiB on an H200, and only in some processes.
    nvbench.turn(unsettled=14)
    assert nvbench.verdicts()[STATE] == "same"
    nvbench.turn(unsettled=1000)
    assert nvbench.verdicts(code=1)[STATE] == "regressed"


def test_a_real_value_is_not_chosen_by_its_rounded_digits(nvbench):
    nvbench.update()
    nvbench.turn(slow=1.05, target="Device=0 Order=none Fill=0.25")
    assert nvbench.verdicts(code=1)["sorted/Fill=0.25/Order=none"] == "regressed"
    assert "Fill=" not in (nvbench.folder / "knobs.log").read_text()


def test_an_old_release_gets_time_for_a_batch_that_is_gated(nvbench):
    nvbench.turn(old=True)
    nvbench.spec("nvbench = ['bench', '-b', 'base']\ngate.nvbench_batch_ns = '3%'")
    nvbench.update()
    assert "--min-time 0.02" in (nvbench.folder / "knobs.log").read_text()


@pytest.mark.parametrize(
    "fault, status", [("crash", "crashed"), ("cuda", "failed"), ("throttle", "failed")]
)
def test_a_fault_takes_the_blame_for_its_own_state(nvbench, fault, status):
    nvbench.turn(fault=fault)
    cases = nvbench.run(code=3)
    assert statuses(cases) == {STATE: status, SKIPPED: "skipped"} and len(cases) == 9


def test_the_users_own_flags_choose_states_and_a_summary_is_gated(nvbench):
    nvbench.spec(
        "nvbench = ['bench', '-b', 'base', '-a', 'Elements{io}[pow2]=20']\n"
        "gate.peak_memory_usage = '1%'"
    )
    nvbench.update()
    assert nvbench.verdicts() == {STATE: "same", STATE.replace("F64", "F32"): "same"}
    nvbench.turn(memory=2)
    assert set(nvbench.verdicts(code=1).values()) == {"regressed"}
    nvbench.edit("s.toml", "'base'", "'bass'")
    assert "did you mean 'base'" in nvbench.gpubench("run", "s.toml", code=3).stdout


def test_nvbenchs_json_becomes_the_baseline_of_its_own_program(nvbench):
    nvbench.call("./bench", "--json", "old.json")
    nvbench.update("--from", "old.json")
    nvbench.turn(slow=1.05)
    assert unusual(nvbench.verdicts(code=1)) == {SKIPPED: "skipped", STATE: "regressed"}
    nvbench.spec("nvbench = ['another']")
    nvbench.gpubench("baseline", "update", "s.toml", "--from", "old.json", code=2)


def test_so_do_the_states_of_a_benchmark_that_runs_on_no_device(nvbench):
    nvbench.call("./bench", "--json", "old.json")
    results = json.loads((nvbench.folder / "old.json").read_text())
    results["benchmarks"][-1]["devices"] = None
    results["benchmarks"][-1]["states"][0]["device"] = 21845
    nvbench.write("old.json", json.dumps(results))
    nvbench.update("--from", "old.json")
    assert unusual(nvbench.verdicts()) == {SKIPPED: "skipped"}


def test_benchmarks_of_one_name_are_each_timed(gbench):
    gbench.env["TWIN"] = "1"
    cases = gbench.run()
    assert statuses(cases) == {} and "scale<float>/8/manual_time/call=2" in cases


def test_a_metric_that_falls_as_the_time_rises_is_no_gain(gbench):
    gbench.spec("gbench = ['bench']\ngate = { time = false, rows = '10%' }")
    gbench.update()
    gbench.env["SLOW"] = "5"
    assert unusual(gbench.verdicts(code=4)) == {ROW: "undecided"}
    gbench.edit("s.toml", "'10%'", "{ worse = '10%', better = 'higher' }")
    assert unusual(gbench.verdicts(code=1)) == {ROW: "regressed"}


@pytest.mark.parametrize("program", ["$BUILT/bench", "bench"])
def test_a_script_cannot_hand_the_current_program_to_the_other_revision(gbench, program):
    gbench.write("run.sh", f'#!/bin/sh\nexec "{program}" "$@"\n')
    (gbench.folder / "run.sh").chmod(0o755)
    gbench.spec("gbench = ['./run.sh']")
    (gbench.folder / "bench").rename(gbench.folder / ".cache-bench")
    gbench.call("git", "init", "-q")
    gbench.write(".git/info/exclude", ".cache-bench\nbuild\n")
    gbench.commit()
    gbench.write("build/CMakeCache.txt", "")
    (gbench.folder / ".cache-bench").rename(gbench.folder / "build/bench")
    gbench.env["BUILT"] = str(gbench.folder / "build")
    gbench.env["PATH"] += f":{gbench.folder}/build"
    gbench.run()
    assert "build/bench" in gbench.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


@pytest.mark.parametrize("where, code", [("{}/", 2), ("", 1)])
def test_a_fixed_path_cannot_hand_a_changed_file_to_the_other_revision(gbench, where, code):
    table = where.format(gbench.folder) + "slow.txt"
    gbench.write("run.sh", f'#!/bin/sh\nSLOW=$(cat {table}) exec ./bench "$@"\n')
    (gbench.folder / "run.sh").chmod(0o755)
    gbench.write("slow.txt", "1")
    gbench.spec("gbench = ['./run.sh']")
    gbench.commit()
    gbench.write("slow.txt", "5")
    done = gbench.gpubench("run", "s.toml", "--against", "HEAD", code=code)
    assert ("loads slow.txt" in done.stderr) == (code == 2)


def test_nor_can_an_editable_install_whose_bytecode_is_not_cached_yet(gbench):
    factor = f"import sys; sys.path.insert(0, '{gbench.folder}'); import tuning; print(tuning.SLOW)"
    gbench.write(
        "run.sh",
        f'#!/bin/sh\ncase "$*" in *benchmark_out*) export SLOW=$({sys.executable} -I -c "{factor}")'
        ';; esac\nexec ./bench "$@"\n',
    )
    (gbench.folder / "run.sh").chmod(0o755)
    gbench.write("tuning.py", "SLOW = 1")
    gbench.spec("gbench = ['./run.sh']")
    gbench.commit()
    gbench.write("tuning.py", "SLOW = 5")
    assert "loads tuning.py" in gbench.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_a_file_that_is_opened_only_once_is_taken_for_another_runs_doing(gbench):
    mark, notes = gbench.folder / ".cache-mark", gbench.folder / "notes.txt"
    gbench.write(
        "run.sh",
        f'#!/bin/sh\ncase "$*" in *benchmark_out*) [ "$PWD" != {gbench.folder} ] '
        f'&& mkdir {mark} && cat {notes};; esac\nexec ./bench "$@"\n',
    )
    (gbench.folder / "run.sh").chmod(0o755)
    gbench.write("notes.txt", "old")
    gbench.spec("gbench = ['./run.sh']")
    gbench.commit()
    gbench.write("notes.txt", "new")
    assert set(gbench.verdicts("--against", "HEAD").values()) == {"same"}
    assert mark.exists()
