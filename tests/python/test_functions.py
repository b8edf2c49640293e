"""The `python` workload, on the host device."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from trick_checks import run_tricks

WAITS = """
    from waiting import wait
    def case(k, us, unused=None):
        return lambda: wait(us if k == 2 else 50)
"""


def test_a_slowdown_is_caught_in_its_own_case(box):
    box.write("b.py", WAITS)
    box.spec("python = 'b.py:case'\naxes.k = [1, 2]\nparams.us = 50")
    box.update()
    assert box.verdicts() == {"k=1": "same", "k=2": "same"}
    assert box.verdicts("--set", "us=250", code=1) == {"k=1": "same", "k=2": "regressed"}


def test_a_function_gets_the_values_that_it_names_with_their_types(box):
    box.write(
        "pkg/b.py",
        """
        def case(n, x, text, flag):
            assert (n, x, text, flag) == (4096, 1.0, "float16", True), (n, x, text, flag)
            assert [type(n), type(x)] == [int, float]
            return lambda: None
    """,
    )
    box.spec("""python = 'pkg.b:case'
rounds = 1
params = { n = '4Ki', x = 1.0, text = 'float16', flag = true, other = 1 }""")
    assert box.run()[""]["status"] == "ok"


def test_imports_are_paid_once_for_all_cases(box):
    box.write("b.py", "open('imports', 'a').write('x')\ndef case(k): return lambda: k")
    box.spec("python = 'b.py:case'\naxes.k = [1, 2, 3, 4, 5, 6, 7, 8]\nrounds = 2")
    assert len(box.run()) == 8
    assert len((box.folder / "imports").read_text()) < 8


def test_each_trick_is_refused(box):
    run_tricks(box, "numpy", ["honest", "in_an_awaited_thread"])


def test_a_pools_job_is_seen_though_it_has_no_python_frame(box):
    box.write(
        "b.py",
        """
        import concurrent.futures, time
        def case():
            pool = concurrent.futures.ThreadPoolExecutor(1)
            job = pool.submit(time.sleep, 0)
            def operation():
                nonlocal job
                if job.done():
                    job = pool.submit(time.sleep, 0.3)
            return operation
    """,
    )
    box.spec("python = 'b.py:case'\nrounds = 1")
    assert "another thread" in box.run(code=3)[""]["reason"]


def test_a_few_interrupted_calls_on_new_data_are_not_taken_for_remembering(box):
    box.write(
        "b.py",
        """
        import gpubench, numpy, time
        def case():
            seen = set()
            def double(x):
                if x.tobytes() not in seen and len(seen) < 4:
                    seen.add(x.tobytes())
                    time.sleep(0.05)
                return x * 2
            return gpubench.Call(double, (numpy.ones(64),), reference=lambda x: x + x)
    """,
    )
    box.spec("python = 'b.py:case'\nrounds = 1")
    assert box.run()[""]["status"] == "ok"


def test_one_interrupted_call_on_the_same_data_does_not_hide_remembering(box):
    box.write(
        "b.py",
        """
        import gpubench, numpy, time
        def case():
            calls = {}
            def double(x):
                count = calls[x.tobytes()] = calls.get(x.tobytes(), 0) + 1
                if count == 1 or (count, len(calls)) == (2, 2):
                    time.sleep(0.1)
                return x * 2
            return gpubench.Call(double, (numpy.ones(64),), reference=lambda x: x + x)
    """,
    )
    box.spec("python = 'b.py:case'\nrounds = 1")
    assert "remembers its result" in box.run(code=3)[""]["reason"]


def test_written_arguments_are_restored_and_compared(box):
    box.write(
        "b.py",
        """
        import gpubench, numpy
        def add(x, y, step):
            assert y.max() < 10, "not restored"
            y += step * x
        def case(step):
            x, y = numpy.random.rand(2, 1000)
            return gpubench.Call(lambda x, y: add(x, y, step), (x, y), mutates=(1,),
                                 reference=lambda x, y: add(x, y, 1))
    """,
    )
    box.spec("python = 'b.py:case'\naxes.step = [1, 2]\nrounds = 1")
    cases = box.run(code=3)
    assert cases["step=1"]["status"] == "ok"
    assert cases["step=2"]["reason"].startswith("args[1][0] is ")


def test_memory_work_and_host_time_are_metrics(box):
    box.write(
        "b.py",
        """
        import gpubench, numpy
        def case(n):
            return gpubench.Call(lambda: numpy.empty(n, "u1"), work={"bytes": n})
    """,
    )
    box.spec("""python = 'b.py:case'
params.n = 1_000_000
gate = { time = false, peak_memory_bytes = '10%', host_ns = { max = '1s' } }""")
    box.update()
    metrics = box.run("--ci")[""]["metrics"]
    assert metrics["peak_memory_bytes"] == pytest.approx(1e6, rel=0.01)
    assert metrics["host_gib_s"] > 0 and metrics["host_ns"] > 0
    gates = box.run("--set", "n=2000000", code=1)[""]["verdict"]["gates"]
    assert [gate["metric"] for gate in gates if gate["state"] == "failed"] == ["peak_memory_bytes"]


def test_a_specs_own_metric_wins_over_a_new_name(box):
    box.write("b.py", "def case(): return lambda: 0")
    box.spec("python = 'b.py:case'\nrounds = 1\nmetrics.host_ns = '7'\nmetrics.launches = '8'")
    metrics = box.run()[""]["metrics"]
    assert (metrics["host_ns"], metrics["launches"]) == (7, 8)


def test_an_autotuner_that_chooses_differently_is_named(box):
    box.write(
        "b.py",
        """
        import os
        from triton.runtime.autotuner import Autotuner
        def tuned(): pass
        tuner = Autotuner(tuned, os.getpid())
        def case(): return lambda: tuner.run()
    """,
    )
    box.spec("python = 'b.py:case'\nrounds = 2")
    (note,) = box.run()[""]["notes"]
    assert note.startswith("an autotuner chose differently between rounds: tuned(BLOCK: ")


def test_faults_stay_with_their_cases(box):
    box.write(
        "b.py",
        """
        import os, sys, time
        def broken():
            raise KeyError("no such thing")
        def case(how):
            print('{"event": "done"}\\n' * 10000)
            if how == "setup":
                broken()
            return {"raises": broken, "crashes": os.abort, "hangs": lambda: time.sleep(600),
                    "exits": sys.exit, "number": 3}.get(how, sys.stdin.read)
    """,
    )
    box.spec("""python = 'b.py:case'
axes.how = ['raises', 'crashes', 'fine', 'hangs', 'setup', 'exits', 'number', 'last']
rounds = 1
timeout = '8s'""")
    cases = box.run(code=3)
    assert [case["status"] for case in cases.values()] == [
        "failed",
        "crashed",
        "ok",
        "timed_out",
        "failed",
        "failed",
        "failed",
        "ok",
    ]
    for how in "raises", "setup":
        reason = cases[f"how={how}"]["reason"]
        assert (
            reason.startswith("KeyError: 'no such thing'\n")
            and 'b.py", line 4, in broken' in reason
        )
        assert "_operation.py" not in reason
    assert "expected a callable" in cases["how=number"]["reason"]


@pytest.mark.parametrize(
    "keys, message",
    [
        ("python = 'b.py:cas'", "b.py has no function 'cas'; did you mean 'case'?"),
        ("python = 'absent:case'", "No module named 'absent'"),
        ("python = 'b.py:case'", "takes 'k', which is no axis or param"),
        (
            "python = 'b.py:case'\ninterpreter = '.venv/bin/python'",
            ".venv/bin/python was not found",
        ),
    ],
)
def test_what_is_missing_is_named(box, keys, message):
    box.write("b.py", WAITS)
    box.spec(keys)
    assert message in box.run(code=3)[""]["reason"]


@pytest.mark.parametrize(
    "keys, message",
    [
        ("python = 'b.py'", "names a file or a module, and a function"),
        ("python = 'absent.py:f'", "there is no file absent.py"),
        ("script = 'b.py --fast'", "no shell is involved"),
        ("script = []", "'script' is empty"),
    ],
)
def test_a_bad_key_is_bad_input(box, keys, message):
    box.spec(keys)
    assert message in box.gpubench("run", "s.toml", code=2).stderr


def test_an_interrupt_leaves_no_process_behind(box):
    box.write(
        "b.py",
        """
        import os, subprocess, time
        child = subprocess.Popen(["sleep", "600"])
        open("pids", "a").write(f"{os.getpid()} {child.pid} ")
        def case():
            open("running", "w")
            time.sleep(600)
    """,
    )
    box.spec("python = 'b.py:case'")
    command = [box.program, "run", "s.toml", "--device=host"]
    # A shell's background job ignores the signal, and so would the program.
    command = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(command, cwd=box.folder, env=box.env) as run:
        while not (box.folder / "running").exists() and run.poll() is None:
            time.sleep(0.05)
        os.kill(run.pid, signal.SIGINT)
    assert run.returncode == -signal.SIGINT

    def is_alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_alive, (box.folder / "pids").read_text().split())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_exec_runs_each_case_once(box):
    box.write("b.py", "def case(k): return lambda: print('ran', 6 // k)")
    box.spec("python = 'b.py:case'\naxes.k = [1, 2]")
    assert box.gpubench("exec", "s.toml").stdout == "ran 6\nran 3\n"
    assert "ZeroDivisionError" in box.gpubench("exec", "s.toml", "--set", "k=0", code=3).stderr


def test_init_writes_a_spec_that_runs(box):
    box.write(
        "b.py", "import gpubench\ndef add(n, m=2):\n    return gpubench.Call(sum, ([n, m],))\n"
    )
    box.write("s.toml", box.call(box.program, "init", "b.py").stdout + "rounds = 1\n")
    assert list(box.run()) == ["n=1024"]
    box.write("tests/test_a.py", "")
    box.write("bench.py", "do_bench")
    assert 'pytest = ["tests"]' in box.call(box.program, "init", "tests").stdout
    assert 'script = ["bench.py"]' in box.call(box.program, "init", "bench.py").stdout


def test_measure_times_and_verifies_within_the_process(box):
    box.env["PYTHONPATH"] += f":{box.build}/lib/gpubench/python"
    box.write(
        "notebook.py",
        """
        import json, numpy, gpubench
        from waiting import wait
        measured = gpubench.measure(lambda: wait(200), rounds=2)
        try:
            gpubench.measure(gpubench.Call(numpy.sin, (numpy.ones(9),), reference=numpy.cos))
        except gpubench.Error as error:
            print(json.dumps([measured.time_ns, repr(measured), str(error)]))
    """,
    )
    time_ns, text, error = json.loads(box.call(sys.executable, "notebook.py").stdout)
    assert time_ns >= 200_000 and "2 rounds within this process" in text
    assert error.startswith("wrong_output: result[0] is 0.84")


def test_odd_operations_work_or_get_a_remedy(box):
    box.write("pkg/__init__.py", "import numpy")
    box.write(
        "pkg/b.py",
        """
        from gpubench import Call
        from . import numpy
        async def later(): pass
        def exp(x, out): return numpy.exp(x, out)
        def whole(x):
            assert x.sum() == 9
            return x + 0
        def case(how):
            x, out = numpy.ones((2, 9))
            return {
                "keyword": Call(numpy.exp, (x,), {"out": out}, exp, mutates=["out"]),
                "coroutine": later,
                "paired": lambda: (1, (each for each in x)),
                "list": Call(list.sort, ([2, 1],), mutates=[0]),
                "constrained": Call(whole, (x,), reference=whole),
            }[how]
    """,
    )
    box.spec(
        "python = 'pkg/b.py:case'\nrounds = 1\n"
        "axes.how = ['keyword', 'coroutine', 'paired', 'list', 'constrained']"
    )
    keyword, *others = box.run(code=3).values()
    assert keyword["status"] == "ok"
    remedies = "never done", "returns a generator", "holds no array", "take it out of args"
    for case, remedy in zip(others, remedies):
        assert remedy in case["reason"]


def test_zeros_pass_for_rounding_error_and_not_for_small_values(box):
    box.write("cases.py", """
        import gpubench, numpy as np
        one = np.float32(1)
        def case(wanted, writes):
            x = np.random.rand(999).astype("float32")
            def picky(given):
                assert given is x
                return (x + one) - one - x
            right = {
                "residue": lambda x: (x + one) - one - x,
                "small": lambda x: x * np.float32(1e-7),
                "steps": lambda x: np.float32(1e-6) * (x == x.max()),
                "picky": picky,
            }[wanted]
            if not writes:
                return gpubench.Call(np.zeros_like, [x], reference=right)
            return gpubench.Call(
                lambda x, out: out.fill(0), [x, np.ones_like(x)], mutates=[1],
                reference=lambda x, out: np.copyto(out, right(x)))""")
    axes = "axes = { wanted = ['residue', 'small', 'steps', 'picky'], writes = [0, 1] }"
    box.spec(f"python = 'cases.py:case'\nrounds = 1\n{axes}")
    for name, case in box.run(code=3).items():
        assert case["status"] == ("ok" if "residue" in name else "wrong_output"), name


def test_an_output_that_is_also_returned_counts_twice_only_if_the_reference_writes_it(box):
    box.write("cases.py", """
        import gpubench, numpy as np
        def case(factor, keeps_sum):
            def reference(x, out):
                if keeps_sum:
                    out += x
                return 2 * x
            return gpubench.Call(
                lambda x, out: np.multiply(x, factor, out=out), [np.random.rand(99), np.zeros(99)],
                reference=reference, mutates=[1])""")
    axes = "axes = { factor = [2, 3], keeps_sum = [0, 1] }"
    box.spec(f"python = 'cases.py:case'\nrounds = 1\n{axes}")
    statuses = {name: case["status"] for name, case in box.run(code=3).items()}
    assert statuses.pop("factor=2/keeps_sum=0") == "ok"
    assert list(statuses.values()) == ["wrong_output"] * 3
