"""The `script` workload, on the host device and with a stand-in for Triton."""

import json

import pytest

SCRIPT = """
    import os
    from triton.testing import do_bench
    from waiting import wait
    def bench(n):
        return do_bench(lambda: wait(int(os.environ["SLOW"]) if n == 2 else 50))
    for n in 1, 2, 3:
        print(1 / bench(n))
"""
KEYS = "script = ['bench.py']\nparams.slow = 50\nenv.SLOW = '{slow}'\n"
SAME = {f"bench/n={n}": "same" for n in (1, 2, 3)}


def with_baseline(box):
    box.write("bench.py", SCRIPT)
    box.spec(KEYS)
    box.update()


def ids(box, *flags):
    return [line[4:] for line in box.gpubench("list", "s.toml", *flags).stdout.split()]


def test_a_slowdown_is_caught_in_its_own_case(box):
    with_baseline(box)
    assert box.verdicts() == SAME
    assert box.verdicts("--set", "slow=250", code=1) == SAME | {"bench/n=2": "regressed"}
    assert list(box.run("--filter", "*/n=3")) == list(box.run("--case", "s/b/bench/n=3"))
    assert "matches no case" in box.gpubench("run", "s.toml", "--filter", "*/n=4", code=2).stderr
    assert "no case has" in box.gpubench("run", "s.toml", "--case", "s/b/x", code=2).stderr
    box.spec(KEYS + "[[override]]\ncases = '*/n=2'\nmode = 'warn'\nreason = 'known'")
    assert "known" in box.run("--set", "slow=250")["bench/n=2"]["verdict"]["waived"]


def test_a_case_that_the_script_drops_is_missing_until_it_is_pruned(box):
    with_baseline(box)
    box.edit("bench.py", "1, 2, 3", "1, 2")
    assert box.verdicts(code=4) == SAME | {"bench/n=3": "missing"}
    box.edit("bench.py", "import os", "import absent")
    box.gpubench("baseline", "prune", "s.toml")
    assert ids(box) == list(SAME)
    box.edit("bench.py", "import absent", "import os")
    box.gpubench("baseline", "prune", "s.toml")
    assert list(box.verdicts()) == ["bench/n=1", "bench/n=2"]


def test_shards_and_earlier_runs_know_the_scripts_cases(box):
    box.write("bench.py", SCRIPT)
    box.spec(KEYS)
    shares = [box.run("--shard", f"{i}/2", "--out", f"{i}.json") for i in (1, 2)]
    assert sorted([*shares[0], *shares[1]]) == list(SAME)
    box.gpubench("baseline", "update", "s.toml", "--from", "1.json", "2.json")
    assert box.verdicts() == SAME
    box.gpubench("check", "s.toml")


def test_ids_come_from_the_caller_and_its_plain_arguments(box):
    box.write(
        "bench.py",
        """
        import dataclasses, numpy, triton
        @dataclasses.dataclass
        class Config:
            n: int
            extra: dict
        def nothing(): pass
        def bench(config, dtype, shape, data, path, **more):
            triton.testing.do_bench(nothing)
        def helper(fn, rep=10):
            triton.testing.do_bench(fn)
        def through(size):
            helper(nothing)
        def twice(name):
            for _ in range(2):
                triton.testing.do_bench_cudagraph(nothing)
        bench(Config(4, {"eps": 1e-6}), numpy.float16, (2, 3), numpy.ones(2), __file__, causal=True)
        through(1), through(2), twice("a/b")
        for m, k in [(1, "x")]:
            [triton.testing.do_bench(nothing) for j in (7,)]
    """,
    )
    box.spec("script = ['bench.py']")
    assert ids(box) == [
        "bench/n=4/eps=1e-06/dtype=float16/shape=2,3/causal=true",
        "helper/rep=10/size=1",
        "helper/rep=10/size=2",
        "twice/name=a%2Fb",
        "twice/name=a%2Fb/call=2",
        "main/m=1/k=x/j=7",
    ]


def test_twins_are_incomparable_once_their_number_changes(box):
    box.write("bench.py", SCRIPT.replace("1, 2, 3", "1, 1"))
    box.spec(KEYS)
    box.update()
    box.edit("bench.py", "1, 1", "1, 1, 1")
    assert list(box.verdicts(code=4).values()) == ["incomparable", "incomparable", "new"]


def test_the_script_gets_the_shapes_that_it_asks_for_and_tuners_the_real_function(box):
    box.write(
        "bench.py",
        """
        import sys, types
        from triton.runtime.autotuner import Autotuner
        from triton.testing import do_bench, do_bench_cudagraph
        assert sys.argv[1:] == ["--fp16"] and __name__ == "__main__"
        tensor = types.SimpleNamespace(grad=1)
        def backward():
            assert tensor.grad is None
            tensor.grad = 1
        Autotuner(int, 1).run()
        median, low, high = do_bench(backward, quantiles=[0.5, 0.2, 0.8], grad_to_none=[tensor])
        assert 0 < do_bench_cudagraph(lambda: Autotuner(int, 1).run(), quantiles=[0.5]) < 1000
        assert 0 < do_bench(int, return_mode="all")[0] < 1000
    """,
    )
    box.defaults = box.defaults.replace("cache = 'warm'", "").replace("41", "3")
    box.spec("script = ['bench.py', '--fp16']\nrounds = 1")
    assert [case["timing"]["cache"] for case in box.run().values()] == ["cold", "warm", "cold"]


def test_freeing_what_earlier_runs_have_left_hides_no_memory(box):
    box.write(
        "bench.py",
        """
        import gc, tracemalloc, types
        from triton.testing import do_bench
        # A GPU's allocator also knows of what was allocated before the measured run.
        tracemalloc.start()
        tensor = types.SimpleNamespace(grad=None)
        def backward():
            tensor.grad = bytearray(1_000_000)
        def with_a_cycle():
            if gc.isenabled():
                gc.collect(0)
            cycle = [bytearray(1_000_000)]
            cycle.append(cycle)
        do_bench(backward, grad_to_none=[tensor])
        do_bench(with_a_cycle)
        assert gc.isenabled()
    """,
    )
    box.spec("script = ['bench.py']\nrounds = 1")
    peaks = [case["metrics"]["peak_memory_bytes"] for case in box.run().values()]
    assert peaks == pytest.approx([1e6, 1e6], rel=0.01)


def test_faults_stay_with_their_cases(box):
    box.write(
        "bench.py",
        """
        import os, time, triton
        def bench(how):
            ways = {"raises": lambda: 1 / 0, "crashes": os.abort, "hangs": lambda: time.sleep(600)}
            triton.testing.do_bench(ways.get(how, int))
        for how in "first", "raises", "crashes", "hangs", "last":
            bench(how)
        raise OSError("no display")
    """,
    )
    box.spec("script = ['bench.py']\nrounds = 2\ntimeout = '8s'")
    cases = box.run(code=3)
    assert [case["status"] for case in cases.values()] == [
        "ok",
        "failed",
        "crashed",
        "timed_out",
        "ok",
        "failed",
    ]
    assert cases[""]["reason"].startswith("OSError: no display\n")
    assert len(cases["bench/how=last"]["timing"]["rounds_ns"]) == 2


def test_a_script_with_no_case_or_no_stable_ids_fails(box):
    box.write("bench.py", "print('nothing')")
    box.spec("script = ['bench.py']")
    assert "gives no case" in box.run("--filter", "*/n=1", code=3)[""]["reason"]
    box.write(
        "bench.py",
        """
        import os, triton
        def bench(process): triton.testing.do_bench(int)
        bench(os.getpid())
    """,
    )
    (case,) = box.run(code=3).values()
    assert "did not come up again" in case["reason"]


def test_scripts_that_cannot_run_side_by_side_run_in_turn(box):
    box.write(
        "bench.py",
        """
        import fcntl, triton
        lock = open("lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        triton.testing.do_bench(int)
    """,
    )
    box.spec("script = ['bench.py']\nrounds = 3")
    assert len(box.run()["main"]["timing"]["rounds_ns"]) == 3


def test_build_runs_before_the_cases_are_looked_for(box):
    box.write("template", SCRIPT)
    box.spec(KEYS + "rounds = 1\nbuild = 'cp template bench.py && echo >> builds'")
    assert list(box.run()) == list(SAME)
    assert (box.folder / "builds").read_text() == "\n"
    box.spec(KEYS + "build = 'false'")
    assert box.run(code=3)[""]["status"] == "build_failed"


def test_ctest_gets_the_stored_cases_where_the_script_cannot_run(box):
    with_baseline(box)
    box.edit("bench.py", "import os", "raise RuntimeError('no GPU')")
    listed = json.loads(box.gpubench("list", "s.toml", "--report", "json").stdout)
    assert [case["id"][4:] for case in listed["cases"]] == list(SAME)
    assert "no GPU" in box.run("--case", "s/b/bench/n=1", code=3)[""]["reason"]


def test_no_figure_that_comes_from_a_time_is_part_of_an_id(box):
    box.write("bench.py", """
        import triton, yaml
        def run(name, results, so_far):
            results[name] = round(1e3 * triton.testing.do_bench(int), 5)
        results = {}
        run("first", results, None)
        run("second", results, 8 / results["first"] + 1)
        yaml.safe_dump(results)""")
    box.spec("script = ['bench.py']\nrounds = 2")
    assert list(box.run()) == ["run/name=first", "run/name=second"]
