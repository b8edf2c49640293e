"""The `pytest` workload, on the host device."""

import pytest


def test_a_slowdown_is_caught_in_its_own_case(box):
    box.write(
        "tests/test_waits.py",
        """
        import os, pytest
        from waiting import wait
        @pytest.mark.parametrize("n", [1, 2])
        def test_wait(benchmark, n):
            benchmark(wait, int(os.environ["SLOW"]) if n == 2 else 50)
        def test_no_benchmark():
            open("others", "a").write("x")
    """,
    )
    box.spec("pytest = ['tests']\nparams.slow = 50\nenv.SLOW = '{slow}'")
    box.update()
    assert (box.folder / "others").read_text() == "x"
    verdicts = box.verdicts("--set", "slow=250", code=1)
    assert verdicts == {"test_wait/n=1": "same", "test_wait/n=2": "regressed"}


def test_an_array_goes_by_the_id_that_the_test_gives_it(box):
    box.write("test_a.py", """
        import numpy as np, pytest
        @pytest.mark.parametrize("k", [3])
        @pytest.mark.parametrize("x", [pytest.param(np.ones(9), id="nine")])
        def test_named(benchmark, x, k): benchmark(x.sum)
        @pytest.mark.parametrize("x", [np.ones((9, 2)), np.ones((9, 2)), object()])
        def test_unnamed(benchmark, x): benchmark(repr, x)""")
    box.spec("pytest = ['test_a.py']\nrounds = 1")
    assert list(box.run()) == [
        "test_named/x=nine/k=3",
        "test_unnamed/x=9x2-float64",
        "test_unnamed/x=9x2-float64/call=2",
        "test_unnamed/x=2",
    ]


def test_a_benchmark_may_write_its_arguments(box):
    box.write("test_a.py", """
        import numpy as np
        def test_add(benchmark):
            benchmark(np.add, np.ones(4096), np.ones(4096), out=np.zeros(4096))""")
    box.spec("pytest = ['test_a.py']\nrounds = 1")
    assert box.run()["test_add"]["status"] == "ok"


def test_the_fixture_works_as_pytest_benchmark_defines_it(box):
    box.write(
        "test_a.py",
        """
        import pytest, triton
        class TestSort:
            @pytest.mark.benchmark(group="g")
            @pytest.mark.parametrize("how", [sorted])
            def test_result(self, benchmark, how):
                benchmark.extra_info["note"] = 1
                assert benchmark(how, [1, 2], reverse=True) == [2, 1]
                assert benchmark.stats["mean"] == benchmark.stats.stats.mean > 0
        def test_pedantic(benchmark):
            benchmark.pedantic(list.pop, setup=lambda: (([1],), {}), rounds=5)
        def test_same(benchmark):
            benchmark(int)
        def test_do_bench():
            triton.testing.do_bench(int)
            triton.testing.do_bench(int)
    """,
    )
    box.write("test_b.py", "def test_same(benchmark): benchmark(int)")
    box.spec("pytest = []\nrounds = 2")
    assert list(box.run()) == [
        "TestSort.test_result/how=sorted",
        "test_pedantic",
        "test_same/file=test_a.py",
        "test_do_bench",
        "test_do_bench/call=2",
        "test_same/file=test_b.py",
    ]


def test_a_test_that_fails_or_is_skipped_never_passes(box):
    box.write(
        "test_a.py",
        """
        import os, pytest
        def test_wrong(benchmark): assert benchmark(int) == 1
        def test_before(benchmark): raise KeyError("early")
        def test_crashes(benchmark): os.abort()
        def test_skipped(benchmark): pytest.skip("needs a B200")
        def test_fine(benchmark): benchmark(int)
    """,
    )
    box.spec("pytest = ['-x', 'test_a.py']\nrounds = 1")
    cases = box.run(code=3)
    assert [case["status"] for case in cases.values()] == [
        "failed",
        "failed",
        "crashed",
        "skipped",
        "ok",
    ]
    assert "in test_crashes" in cases["test_crashes"]["reason"]
    assert cases["test_wrong"]["reason"].startswith("assert 0 == 1")
    assert (
        "needs a B200"
        in box.run("--ci", "--allow=new", "--filter", "*skipped", code=4)["test_skipped"]["reason"]
    )


def test_tests_that_cannot_be_collected_fail(box):
    box.write("test_a.py", "import absent")
    box.spec("pytest = ['test_a.py']")
    assert "No module named 'absent'" in box.run(code=3)[""]["reason"]
    box.write("test_b.py", "def test_b(benchmark): benchmark(int)")
    box.spec("pytest = []\nrounds = 2")
    cases = box.run(code=3)
    assert "No module named 'absent'" in cases[""]["reason"] and cases["test_b"]["status"] == "ok"
    box.spec("pytest = ['test_a.py']")
    box.write("test_a.py", "def test_nothing(): pass")
    assert "gives no case" in box.run(code=3)[""]["reason"]


def test_the_real_plugins_options_are_accepted_and_others_are_named(box):
    box.write("test_a.py", "def test_a(benchmark): benchmark(int)")
    box.spec(
        "pytest = ['--benchmark-only', 'test_a.py', '--benchmark-min-rounds', '3']\nrounds = 1"
    )
    assert list(box.run()) == ["test_a"]
    for argument in "--absent", "absent.py":
        box.spec(f"pytest = ['{argument}']")
        assert argument in box.run(code=3)[""]["reason"]


@pytest.mark.parametrize("shared, name", [
    ("pytest.fixture(scope='module')", "test_wait/n=1/fixture=reference"),
    ("functools.cache", "test_wait/n=1"),
])
def test_a_call_that_tests_share_is_never_timed_in_place_of_their_own(box, shared, name):
    box.write("test_a.py", f"""
        import functools, os, pytest, triton
        from waiting import wait
        @{shared}
        def reference(): return triton.testing.do_bench(lambda: wait(50))
        @pytest.mark.parametrize("n", [1, 2])
        def test_wait(n, request):
            request.getfixturevalue("reference") if "fixture" in "{shared}" else reference()
            triton.testing.do_bench(lambda: wait(int(os.environ["SLOW"]) if n == 2 else 50))""")
    box.spec("pytest = ['test_a.py']\nparams.slow = 50\nenv.SLOW = '{slow}'")
    verdicts = box.verdicts("--set", "slow=250", "--against-set", "slow=50", code=1)
    assert verdicts.pop("test_wait/n=2") == "regressed"
    assert name in verdicts and list(verdicts.values()) == ["same", "same"]


def test_a_test_that_fails_only_in_a_round_says_why(box):
    box.write("test_a.py", """
        import os
        def test_a(benchmark):
            open("once", "x").close()
            benchmark(int)""")
    box.spec("pytest = ['test_a.py']")
    assert "FileExistsError" in box.run(code=3)["test_a"]["reason"]


def test_an_assertion_must_hold_after_the_operation_has_repeated(box):
    box.write("test_a.py", """
        def test_a(benchmark):
            total = []
            benchmark(total.append, 1)
            assert sum(total) == 1""")
    box.spec("pytest = ['test_a.py']")
    assert box.run(code=3)["test_a"]["reason"].startswith("assert 2 == 1")


def test_another_benchmark_fixture_must_time_through_do_bench(box):
    box.write("conftest.py", """
        import pytest, triton
        @pytest.fixture
        def benchmark(): return triton.testing.do_bench""")
    box.write("test_a.py", """
        import pytest
        def test_a(benchmark): benchmark(int)
        @pytest.mark.parametrize("benchmark", [True])
        def test_setting(benchmark): pass""")
    box.spec("pytest = ['test_a.py']\nrounds = 1")
    assert list(box.run()) == ["test_a"]
    box.edit("conftest.py", "triton.testing.do_bench", "lambda fn: fn()")
    assert "has replaced the benchmark fixture" in box.run(code=3)["test_a"]["reason"]


def test_a_benchmark_that_needs_no_more_rounds_still_runs_before_the_next(box):
    box.write(
        "test_modes.py",
        """
        import os
        from waiting import wait
        us = [50]
        def test_first(benchmark):
            benchmark(wait, 50)
            us[0] = int(os.environ["LEFT"])
        def test_second(benchmark):
            benchmark(wait, us[0])
    """,
    )
    box.spec("pytest = ['test_modes.py']\nrounds = 3\nparams.left = 50\nenv.LEFT = '{left}'")
    box.update()
    first, second = (case["timing"] for case in box.run("--set", "left=500", code=1).values())
    assert len(first["rounds_ns"]) == 3 and len(second["rounds_ns"]) == 5
    assert min(second["rounds_ns"]) > 400_000
