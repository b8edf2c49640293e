"""Stands in for `do_bench` and `do_bench_cudagraph` of `triton.testing`."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType
from typing import Any, Callable

from . import _job
from ._call import Call, WithoutGradients

# Serves a case, given its call, whether it wants a cold cache, and the frame that asked; returns
# its time in milliseconds.
Serve = Callable[[Call, bool, FrameType], float]


class Milliseconds(float):
    """A time, which is never part of a case's id. Nor is a rate or a ratio that comes from it."""


def keep_kind(name: str) -> None:
    def operate(*operands: Any) -> Any:
        result = getattr(float, name)(*operands)
        return Milliseconds(result) if isinstance(result, float) else result

    setattr(Milliseconds, name, operate)


for operator in "add radd sub rsub mul rmul truediv rtruediv round".split():
    keep_kind(f"__{operator}__")


def is_tuning(frame: FrameType | None) -> bool:
    """Whether an autotuner or a compiler asks, or the operation that is being timed."""
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(("triton.runtime", "torch._inductor", "gpubench._operation")) or any(
            part.startswith("autotun") for part in module.split(".")[1:]
        ):
            return True
        frame = frame.f_back
    return False


def shaped(time: Milliseconds, given: dict[str, Any]) -> Any:
    if yaml := sys.modules.get("yaml.representer"):
        # Unlike json and csv, it takes no subclass for a number.
        yaml.SafeRepresenter.add_representer(Milliseconds, yaml.SafeRepresenter.represent_float)
    quantiles = given.get("quantiles")
    if quantiles is not None:
        return time if len(quantiles) == 1 else [time] * len(quantiles)
    return [time] if given.get("return_mode") == "all" else time


def stand_in(real: Callable[..., Any], cold: bool, serve: Serve) -> Callable[..., Any]:
    process = os.getpid()

    @functools.wraps(real)
    def do_bench(*args: Any, **kwargs: Any) -> Any:
        frame = sys._getframe(1)
        if os.getpid() != process:
            return real(*args, **kwargs)
        if is_tuning(frame):
            # Beside the interpreters of other rounds, a tuner would choose by chance.
            _job.await_job()
            return real(*args, **kwargs)
        given = inspect.signature(real).bind(*args, **kwargs).arguments
        fn, tensors = given["fn"], given.get("grad_to_none")
        call = Call(fn if tensors is None else WithoutGradients(fn, tensors))
        return shaped(Milliseconds(serve(call, cold, frame)), given)

    return do_bench


class Patcher:
    """A finder that changes `triton.testing` as it is imported, before anyone has its functions."""

    def __init__(self, serve: Serve) -> None:
        self._serve = serve

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "triton.testing" else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: Any) -> None:
                execute(module)
                self.patch(module)

            setattr(spec.loader, "exec_module", execute_and_patch)
        return spec

    def patch(self, module: Any) -> None:
        for name, cold in ("do_bench", True), ("do_bench_cudagraph", False):
            if hasattr(module, name):
                setattr(module, name, stand_in(getattr(module, name), cold, self._serve))


def intercept(serve: Serve) -> None:
    patcher = Patcher(serve)
    patcher.patch(sys.modules.get("triton.testing"))
    sys.meta_path.insert(0, patcher)
