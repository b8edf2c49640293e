"""An operation, as the library drives it: each hook is a method."""

from __future__ import annotations

import contextlib
import gc
import math
import os
import traceback
from typing import Any, Callable

from . import _copies, _frameworks, _places, _revision, _threads, _verify
from ._call import Call, WithoutGradients
from ._native import Error, Hook, WrongOutput, encoded, library, request

DONE, FAILED, WRONG = range(3)
PACKAGE = os.path.dirname(__file__) + os.sep
LONGEST_TRACEBACK = 6000


def describe(fault: BaseException) -> str:
    """The traceback through the user's code alone."""
    if isinstance(fault, Error):
        return str(fault)
    report = traceback.TracebackException.from_exception(fault)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith((PACKAGE, "<frozen")) and "runpy" not in frame.filename
    ]
    summary = "".join(report.format_exception_only()).strip().partition("\n")[0]
    details = "".join(report.format()).strip()
    return summary if details == summary else f"{summary}\n{details[-LONGEST_TRACEBACK:]}"


class Operation:
    def __init__(self, call: Call, set_up: Callable[[Operation], None] | None = None) -> None:
        """`set_up` runs before each operation, untimed."""
        self.call = call
        self.arguments = _verify.Arguments(call)
        self.result: Any = None
        self._set_up = set_up
        self._captures = _frameworks.Captures()
        self._capture = contextlib.ExitStack()
        self._copies = _copies.Copies()

    def offer(self, name: str, description: dict[str, Any]) -> Any:
        """Hands the operation to the library, which calls the hooks until it has done."""
        offer: dict[str, Any] = {
            "mutates": bool(self.call.mutates),
            "has_reference": self.call.reference is not None,
            "sets_up": self._set_up is not None,
            **description,
        }
        offer.update((key, float(amount)) for key, amount in (self.call.work or {}).items())
        try:
            return request(name, offer, Hook(self._invoke))
        finally:
            self._copies = _copies.Copies()
            with contextlib.suppress(Exception):
                # After a fault of the GPU this fails too, and the process is about to end.
                self._captures.release()

    def _invoke(self, hook: bytes, argument: int) -> int:
        try:
            answer = getattr(self, hook.decode())(argument)
        except BaseException as fault:
            library().gpubench_answer(encoded(describe(fault)))
            return WRONG if isinstance(fault, WrongOutput) else FAILED
        if answer is not None:
            library().gpubench_answer(encoded(str(answer)))
        return DONE

    def enqueue(self, count: int) -> None:
        fn, args, kwargs = self.call.fn, self.arguments.args, self.arguments.kwargs
        for _ in range(count):
            # So that the operation can use the last result's memory again.
            self.result = None
            self.result = fn(*args, **kwargs)

    def run(self, count: int = 1) -> None:
        self.enqueue(count)
        _frameworks.wait_for(self.result)

    def restore(self, _: int) -> None:
        self.arguments.restore()
        if self._set_up is not None:
            self._set_up(self)

    def enter_capture(self, stream: int) -> None:
        self._capture.enter_context(self._captures.on(stream))

    def leave_capture(self, _: int) -> None:
        self._capture.close()

    def _inputs(self) -> list[_places.Place]:
        return _places.places_of(self.call.fn, self.arguments.args, self.arguments.kwargs)

    def array_sizes(self, _: int) -> str:
        """A line for each, with its elements and the bytes of one."""
        arrays = [place.get() for place in self._inputs() + _places.arrays_in(self.result)]
        plain = {id(array): array for array in arrays if not getattr(array, "is_nested", False)}
        return "\n".join(
            f"{math.prod(array.shape)} {getattr(array.dtype, 'itemsize', 0)}"
            for array in plain.values()
        )

    def keep_arrays(self, room: int) -> None:
        # `enter_copies` meets the fault again, and reports it.
        with contextlib.suppress(Exception):
            self._copies.keep(self._inputs(), room)

    def enter_copies(self, room: int) -> None:
        self._copies.enter(self._inputs(), room)

    def empty_records(self, _: int) -> None:
        self._copies.empty_records()

    def leave_copies(self, _: int) -> None:
        self._copies.leave()

    def remember(self, _: int) -> None:
        self.arguments.remember()

    def vary(self, step: int) -> None:
        self.arguments.vary(step)

    def check(self, _: int) -> None:
        _verify.check(self.call, self.arguments, self.result)

    def check_inputs(self, _: int) -> None:
        self.arguments.require_untouched("while it was timed, the operation")

    def check_threads(self, _: int) -> None:
        def once() -> None:
            self.restore(0)
            self.run()

        if _threads.outlives(once):
            raise Error(
                "the operation returns while another thread is still at work, which no timer would "
                "see; wait for that thread in the operation"
            )

    def peak_memory(self, on_gpu: int) -> int | None:
        # If what earlier runs have left were freed during this one, it would hide as much.
        self.result = None
        if isinstance(self.call.fn, WithoutGradients):
            self.call.fn.drop()
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return (_frameworks.peak_on_gpu if on_gpu else _frameworks.peak_on_host)(self.run)
        finally:
            if was_collecting:
                gc.enable()

    def freeze_objects(self, frozen: int) -> None:
        """A collection that went through a framework's objects would outlast a short loop."""
        if frozen:
            gc.freeze()
        else:
            gc.unfreeze()

    def choices(self, _: int) -> str:
        return _frameworks.tuned_choices(self.run)

    def versions(self, _: int) -> str:
        return _frameworks.versions()

    def imported(self, _: int) -> str:
        return "\n".join(_revision.imported_files())
