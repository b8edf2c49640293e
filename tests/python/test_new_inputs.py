"""An operation also runs on copies of its arrays, which shows a result that is cached for one."""

import pytest

CACHED = """
import dataclasses, functools, numpy, os, time, gpubench
x = numpy.ones(64)
known = {}
def f(x):
    if id(x) not in known:
        known[id(x)] = x
        time.sleep(float(os.environ["MISS"]))
    return x + 1
f(x)
@dataclasses.dataclass
class Batch:
    x: object
    def step(self): return f(self.x)
def step(): return f(x)
def closure(y): return lambda: f(y)
WAYS = {
    "argument": gpubench.Call(f, (x,)),
    "closure": closure(x),
    "bound": gpubench.Call((lambda y: lambda other: f(y))(x), (numpy.ones(2),)),
    "global": step,
    "default": lambda y=x: f(y),
    "partial": functools.partial(f, x),
    "record": gpubench.Call(lambda batch: f(batch.x), (Batch(x),)),
    "method": Batch(x).step,
    "nested": lambda: step(),
}
def case(way): return WAYS[way]
"""
WAYS = "argument closure bound global default partial record method nested".split()


@pytest.fixture
def lenient(box):
    box.defaults = box.defaults.replace("'50%'", "'900%'") + "rounds = 3\n"
    return box


def test_a_result_that_was_cached_before_the_benchmark_is_no_pass(lenient):
    lenient.write("b.py", CACHED)
    lenient.spec(f"python = 'b.py:case'\naxes.way = {WAYS}")
    lenient.env["MISS"] = "0"
    lenient.update()
    lenient.env["MISS"] = "0.1"
    cases = lenient.run("--ci", code=4)
    assert len(cases) == len(WAYS)
    for name, case in cases.items():
        assert "the first operation went from" in case["verdict"]["reason"], name


def test_the_code_gets_its_own_arrays_back_and_its_counters_stay_in_step(lenient):
    lenient.write("test_a.py", """
        import numpy
        def test_counter(benchmark):
            counter, data = numpy.zeros(1, int), numpy.ones(8)
            own, view, seen = [id(counter), id(data)], data[::2], []
            def step():
                assert counter[0] == len(seen) and view.strides == (16,)
                counter[0] += 1
                seen.append(id(data))
            benchmark(step)
            assert own == [id(counter), id(data)] and counter[0] == len(seen)""")
    lenient.spec("pytest = ['test_a.py']")
    (case,) = lenient.run().values()
    assert case["status"] == "ok" and "new inputs" not in str(case.get("notes"))


def test_code_that_refuses_a_copy_is_timed_with_a_note(lenient):
    lenient.write("b.py", """
        import numpy, gpubench
        x = numpy.ones(8)
        def f(y): assert y is x, "not registered"
        def case(): return gpubench.Call(f, (x,))""")
    lenient.spec("python = 'b.py:case'")
    (case,) = lenient.run().values()
    assert "fails on new inputs: AssertionError: not registered" in " ".join(case["notes"])


def test_a_benchmark_whose_arrays_have_shrunk_is_no_pass(lenient):
    lenient.write("b.py", """
        import numpy, time
        def case(n):
            x = numpy.ones(n)
            return lambda: (time.sleep(0.002), x[0])""")
    lenient.spec("python = 'b.py:case'\nparams.n = 4096")
    lenient.update()
    (case,) = lenient.run("--ci", "--set", "n=16", code=4).values()
    assert "its data went from 4096 to 16 elements" in case["verdict"]["reason"]


def test_state_beside_the_arrays_is_not_lost_and_odd_objects_do_no_harm(lenient):
    lenient.write("test_a.py", """
        import numpy
        class Proxy:
            __slots__ = ()
            def __getattr__(self, name): raise KeyError(name)
        class Cache:
            def __init__(self): self._position = numpy.zeros(1, int)
            def advance(self): self._position += 1
        def test_state(benchmark):
            cache, calls, cycle, proxy = Cache(), [], [], Proxy()
            cycle += [cycle, cycle]
            position, state = cache._position, {"x": (numpy.ones(8), 1), "step": 0}
            sum_so_far = numpy.zeros(2)
            def step():
                nonlocal sum_so_far
                assert state["step"] == len(calls) == sum_so_far[0], (cycle, proxy, position)
                state["step"] += 1
                sum_so_far = sum_so_far + 1
                cache.advance()
                calls.append(None)
            benchmark(step)
            assert position[0] == len(calls)""")
    lenient.spec("pytest = ['test_a.py']")
    (case,) = lenient.run().values()
    assert case["status"] == "ok" and "new inputs" not in str(case.get("notes"))


def test_a_batch_loses_what_was_worked_out_for_it_and_gets_it_back(lenient):
    """Only a trace on a GPU begins before the first operation, so this drives the copies itself."""
    lenient.write("b.py", """
        import dataclasses, numpy
        from gpubench import _copies, _places
        @dataclasses.dataclass
        class Batch:
            x: object
            plan: object = None
        class Output(dict):
            update = None
        def case():
            batch, state = Batch(numpy.ones(8)), Output(x=numpy.ones(8))
            copies = _copies.Copies()
            copies.keep(_places.arrays_in([batch, state]), 1000)
            plan = batch.plan = state["plan"] = [1]
            state["step"] = 7
            copies.empty_records()
            assert batch.plan is None and sorted(state) == ["step", "x"]
            batch.plan, state["step"] = [2], 8
            copies.leave()
            assert batch.plan is plan and state["plan"] is plan and state["step"] == 8
            return lambda: batch.x + 1""")
    lenient.spec("python = 'b.py:case'")
    (case,) = lenient.run().values()
    assert case["status"] == "ok"
