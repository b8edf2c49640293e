"""The `pytest` workload: a plugin with the `benchmark` fixture of pytest-benchmark."""

from __future__ import annotations

import collections
import importlib.util
import os
import re
import sys
import traceback
from types import FrameType
from typing import Any, Callable, Generator, Iterator, Mapping, Sequence

import pytest

from . import _do_bench, _job, _naming
from ._call import Call
from ._native import Error
from ._operation import LONGEST_TRACEBACK, PACKAGE, Operation

# Those of pytest-benchmark's options that need no value.
PLAIN_OPTIONS = (
    "autosave compare disable disable-gc enable histogram only quiet save-data skip verbose warmup"
).split()


def label_of(callspec: Any, name: str) -> str:
    """For a value with no name, such as an array: the test's id for it, its shape, or its index."""
    others = {str(value) for value in callspec.params.values() if _naming.plain(value)}
    parts = [part for part in callspec.id.split("-") if part not in others]
    if parts and not any(re.fullmatch(rf"{name}\d+", part) for part in parts):
        return "-".join(parts)
    value = callspec.params[name]
    dtype = _naming.plain(getattr(value, "dtype", None))
    if dtype and isinstance(getattr(value, "shape", None), tuple):
        return "-".join(filter(None, ["x".join(map(str, value.shape)), dtype]))
    return str(callspec.indices[name])


def call_site() -> str:
    """The lines of the user's code that lead from a test or a fixture to here."""
    lines = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        if str(frame.f_globals.get("__name__")).startswith(("_pytest.", "pluggy.")):
            break
        if not frame.f_code.co_filename.startswith(PACKAGE):
            lines.append(f"{frame.f_code.co_name}:{line}")
    return " ".join(lines)


def uses_fixture(item: Any) -> bool:
    """A parameter may have that name too, as for cuDNN's setting."""
    parameters = item.callspec.params if hasattr(item, "callspec") else ()
    return "benchmark" in getattr(item, "fixturenames", ()) and "benchmark" not in parameters


def node_of(key: str) -> str:
    return key.rpartition("\n")[0]


def wanted_keys() -> list[str]:
    """Those of the cases that this process must time; none in the first pass."""
    tasks = _job.await_job()["tasks"]
    return [task["workload"]["python"]["key"] for task in tasks if task.get("kind") != "survey"]


class FixtureOperation(Operation):
    def remember(self, _: int) -> None:
        """The fixture has no way to say which arguments are outputs, so any may change."""


class Stats(dict[str, Any]):
    """Read by key or by attribute, as pytest-benchmark's are."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"gpubench's benchmark fixture has no stats.{name}")
        return self[name]


class Benchmark:
    enabled, disabled = True, False

    def __init__(self, plugin: Plugin, name: str) -> None:
        self.name = name
        self.group: str | None = None
        self.extra_info: dict[str, Any] = {}
        self.stats: Stats | None = None
        self._plugin = plugin

    def __call__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._plugin.is_timing():
            return self.pedantic(function, args, kwargs)
        # A test's assertions count in the first pass, and must hold for an operation that repeats.
        self.pedantic(function, args, kwargs)
        return function(*args, **kwargs)

    def pedantic(
        self,
        target: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        setup: Callable[[], Any] | None = None,
        teardown: Callable[..., Any] | None = None,
        rounds: int = 1,
        warmup_rounds: int = 0,
        iterations: int = 1,
    ) -> Any:
        """gpubench chooses the numbers of rounds and iterations itself."""
        is_set_up = False

        def tear_down(operation: Operation) -> None:
            if teardown is not None and is_set_up:
                teardown(*operation.arguments.args, **operation.arguments.kwargs)

        def set_up(operation: Operation) -> None:
            nonlocal is_set_up
            tear_down(operation)
            is_set_up = True
            if setup is not None and (arguments := setup()):
                operation.arguments.args, operation.arguments.kwargs = arguments

        operation = FixtureOperation(
            Call(target, tuple(args), kwargs or {}), set_up if setup or teardown else None
        )
        seconds = self._plugin.serve(operation, False, {}) / 1e3
        tear_down(operation)
        times = dict.fromkeys(("min", "max", "mean", "median", "q1", "q3", "total"), seconds)
        self.stats = Stats(times, stddev=0.0, iqr=0.0, ops=1 / seconds, rounds=1, iterations=1)
        self.stats.update(stats=self.stats, data=[seconds])
        # The operation may live on, and should not hold the result's memory.
        result, operation.result = operation.result, None
        return result


class Plugin:
    def __init__(self) -> None:
        self._item: Any = None
        self._wanted: dict[str, list[str]] = {}  # The keys of the cases to time, by test.
        # Of the present test. Until it has made a call, they stand for the calls that it may make.
        self._cases: list[dict[str, Any]] = []
        self._served: collections.Counter[str] = collections.Counter()  # By call site.
        self._fixtures: list[str] = []  # Those that are being set up.
        self._is_ours = False  # Whether the present test has got our fixture.
        self.fault = ""

    def is_timing(self) -> bool:
        return bool(self._wanted)

    def _case(self, context: dict[str, str], place: str = "") -> dict[str, Any]:
        item = self._item
        axes = {}
        for name, value in item.callspec.params.items() if hasattr(item, "callspec") else ():
            label = _naming.plain(getattr(value, "__name__", None)) or label_of(item.callspec, name)
            axes.update(_naming.axes_of({name: value}) or {name: label})
        if self._fixtures:
            axes["fixture"] = self._fixtures[-1]
        context = {axis: value for axis, value in context.items() if axis not in axes}
        file, *path = item.nodeid.partition("[")[0].split("::")
        name = _naming.Name(".".join(path), axes, {"file": os.path.basename(file), **context})
        return {"key": f"{item.nodeid}\n{place}", **_naming.described(name)}

    def serve(self, operation: Operation, cold: bool, context: dict[str, str]) -> float:
        if self._item is None:
            raise Error("do_bench was called outside a test; run such a file with 'script'")
        self._cases = self._cases if self._served else []
        # Which test makes the call of a shared fixture or a cached function depends on which tests
        # run, so a call's place among those of its test does not tell it.
        site = call_site()
        self._served[site] += 1
        self._cases.append(self._case(context, f"{site} {self._served[site]}"))
        time = _job.serve({**self._cases[-1], "cold": cold}, operation)
        _job.begin(self._cases[0])
        return time

    def serve_do_bench(self, call: Call, cold: bool, frame: FrameType) -> float:
        name = _naming.name_of(frame)
        return self.serve(Operation(call), cold, {**name.axes, **name.context})

    @pytest.fixture
    def benchmark(self, request: pytest.FixtureRequest) -> Benchmark:
        self._is_ours = True
        return Benchmark(self, request.node.name)

    def pytest_addoption(self, parser: Any, pluginmanager: Any) -> None:
        """A project's settings and conftest.py may use the options and hooks of the real plugin."""
        if importlib.util.find_spec("pytest_benchmark"):
            real = importlib.import_module("pytest_benchmark.plugin")
            real.pytest_addoption(parser)
            real.pytest_addhooks(pluginmanager)

    def pytest_load_initial_conftests(self, parser: Any, args: list[str]) -> None:
        """Without the real plugin its options are still accepted, and have no effect."""
        if not importlib.util.find_spec("pytest_benchmark"):
            for option in {each.partition("=")[0] for each in args if each[:12] == "--benchmark-"}:
                takes_value = option[12:] not in PLAIN_OPTIONS or any(
                    each.startswith(option + "=") for each in args
                )
                parser.addoption(option, action="store" if takes_value else "store_true")

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            self.fault = f"pytest refuses its arguments: {outcome.excinfo[1]}"

    pytest_cmdline_main = pytest_cmdline_parse

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "benchmark: settings for pytest-benchmark")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.fault = (
                f"pytest cannot collect {report.nodeid}\n{report.longreprtext[-LONGEST_TRACEBACK:]}"
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A round runs only the tests that the run times. One that needs no more rounds still runs,
        as it may leave a mode on for the next."""
        if not items:
            return
        for key in wanted_keys():
            self._wanted.setdefault(node_of(key), []).append(key)
        known = _job.await_job().get("known", [])
        failed = {node_of(case["key"]) for case in known if case.get("failed")}
        if self._wanted:
            timed = {node_of(case["key"]) for case in known if case.get("time_ns")}
            chosen = (timed - failed).union(self._wanted)
            items[:] = [item for item in items if item.nodeid in chosen]
        else:
            items[:] = [item for item in items if item.nodeid not in failed]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        self._item, self._served, self._is_ours = item, collections.Counter(), False
        case = self._case({})
        self._cases = [{**case, "key": key} for key in self._wanted.get(item.nodeid, [case["key"]])]
        _job.begin(self._cases[0])
        yield
        self._item = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        self._fixtures.append(fixturedef.argname)
        yield
        self._fixtures.pop()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            summary = getattr(getattr(report.longrepr, "reprcrash", None), "message", "it failed")
            reason = summary.partition("\n")[0] + "\n" + report.longreprtext[-LONGEST_TRACEBACK:]
            for case in self._cases:
                _job.give_up(case, "failed", reason)
        elif self._served or not uses_fixture(self._item):
            return
        elif report.passed and report.when == "call" and not self._is_ours:
            why = (
                "a conftest.py or a plugin has replaced the benchmark fixture with one that "
                "gpubench cannot time; if that stands in for pytest-benchmark, leave it out where "
                "'gpubench' is in sys.modules"
            )
            _job.give_up(self._cases[0], "failed", why)
        elif report.skipped:
            why = (
                report.longrepr[2]
                if isinstance(report.longrepr, tuple)
                else "it is expected to fail"
            )
            _job.give_up(self._cases[0], "skipped", why)


def run_pytest(arguments: list[str]) -> None:
    plugin = Plugin()
    _do_bench.intercept(plugin.serve_do_bench)
    sys.path.insert(0, os.getcwd())
    # All tests must run in this process, however long it waits for its turn and whatever fails.
    ours = ["-p", "no:benchmark", "--maxfail=0", "--continue-on-collection-errors"]
    ours += ["--tb=short", "--color=no"]
    for module, option in ("xdist", "-n0"), ("pytest_timeout", "--timeout=0"):
        if importlib.util.find_spec(module) and "PYTEST_DISABLE_PLUGIN_AUTOLOAD" not in os.environ:
            ours.append(option)
    code = pytest.main([*arguments, *ours], plugins=[plugin])
    known = pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED
    if plugin.fault or code not in known:
        raise Error(plugin.fault or f"pytest ended with exit status {int(code)}")
