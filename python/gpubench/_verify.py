"""Holds what an operation gives against its reference. The library compares the numbers, so that
nothing which the operation can replace has a say."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import AsyncGenerator, Coroutine, Generator
from typing import Any, Callable

from . import _arrays
from ._arrays import Contents
from ._call import Call
from ._native import Again, Error, WrongOutput, encoded, library

DEFAULT = -1.0
Outputs = dict[str, Contents]


def outputs_of(result: Any, who: str) -> Outputs:
    outputs = {}
    for name, value in _arrays.leaves(result, "result"):
        if contents := _arrays.read(value):
            outputs[name] = contents
        elif value is not None:
            raise WrongOutput(
                f"{who} gave a {type(value).__name__} as {name}, which is no plain array or number "
                "and might do its work only when it is read"
            )
    return outputs


def is_rounding_error(
    got: Contents, expected: Contents, rtol: float, again: Callable[[int], Contents]
) -> bool:
    failed = False

    def write(steps: int, address: int) -> None:
        nonlocal failed
        try:
            data = again(steps).data
        except Exception:
            # The reference may need its inputs just as they are.
            data = b""
        if len(data) == len(expected.data):
            ctypes.memmove(address, data, len(data))
        else:
            failed = True

    changes = library().gpubench_is_rounding(
        got.dtype.encode(), got.data, expected.data, len(got.data), rtol, Again(write)
    )
    return bool(changes) and not failed


def compare(call: Call, got: Outputs, expected: Outputs, again: Callable[[int], Outputs]) -> None:
    """`again` gives what is expected of inputs that are nudged by some steps."""
    if not got and not expected:
        raise Error("there is nothing to compare: fn returns no array, and `mutates` names none")
    if got.keys() != expected.keys():
        mine, theirs = (", ".join(side)[:80] or "nothing" for side in (got, expected))
        raise WrongOutput(f"the operation gave {mine}, and the reference {theirs}")
    rtol, atol = (DEFAULT if value is None else value for value in (call.rtol, call.atol))
    for name, (dtype, shape, data) in got.items():
        right = expected[name]
        if (dtype, shape) != (right.dtype, right.shape):
            raise WrongOutput(
                f"{name} is {dtype} of shape {shape}, and the reference's is {right.dtype} of "
                f"shape {right.shape}"
            )
        fault = library().gpubench_compare(
            encoded(name), dtype.encode(), data, right.data, len(data), rtol, atol
        )

        def own(steps: int, name: str = name) -> Contents:
            return again(steps)[name]

        if fault and not (call.atol is None and is_rounding_error(got[name], right, rtol, own)):
            raise WrongOutput(fault.decode())


def is_zero(contents: Contents) -> bool:
    return not contents.data.lstrip(b"\0")


def varied(contents: Contents, step: int, slightly: bool = False) -> bytearray:
    data = bytearray(contents.data)
    view = (ctypes.c_char * len(data)).from_buffer(data)
    change = library().gpubench_nudge if slightly else library().gpubench_vary
    change(contents.dtype.encode(), view, len(data), step)
    return data


class Arguments:
    """A call's arguments, with the means to put them back and to give them other data."""

    def __init__(self, call: Call) -> None:
        self.args, self.kwargs = list(call.args), dict(call.kwargs)
        self._mutates = {
            f"{'kwargs' if isinstance(key, str) else 'args'}[{key!r}]": key for key in call.mutates
        }
        self._contents: dict[str, Contents] = {}
        self._keep_mutated()
        for start in self._mutates:
            if not any(name.startswith(start) for name in self._clones):
                raise Error(f"`mutates` names {start}, which holds no array that could be restored")

    def _arrays(self) -> dict[str, Any]:
        named = [*_arrays.leaves(self.args, "args"), *_arrays.leaves(self.kwargs, "kwargs")]
        return {name: value for name, value in named if _arrays.framework_of(value)}

    def _mutated(self) -> dict[str, Any]:
        starts = tuple(self._mutates)
        return {name: value for name, value in self._arrays().items() if name.startswith(starts)}

    def _keep_mutated(self) -> None:
        self._clones = {name: _arrays.clone(value) for name, value in self._mutated().items()}

    def restore(self) -> None:
        for start, key in self._mutates.items():
            owner: Any = self.kwargs if isinstance(key, str) else self.args
            owner[key] = _arrays.mapped(
                owner[key], start, lambda name, array: _arrays.assign(array, self._clones[name])
            )

    def remember(self) -> None:
        contents = {name: _arrays.read(value) for name, value in self._arrays().items()}
        self._contents = {name: each for name, each in contents.items() if each}

    def written(self) -> Outputs:
        """The arrays that may be written, as they are now."""
        mutated = {k: v for k, v in self._mutated().items() if _arrays.framework_of(v) != "jax"}
        return {name: each for name, value in mutated.items() if (each := _arrays.read(value))}

    def returned_alone(self, result: Any) -> set[str]:
        """The arrays that may be written and are in the result, but are now as they were."""
        returned = {id(value) for _, value in _arrays.leaves(result, "")}
        return {
            name
            for name, value in self._mutated().items()
            if id(value) in returned and _arrays.read(value) == _arrays.read(self._clones[name])
        }

    def require_untouched(self, who: str) -> None:
        arrays = self._arrays()
        for name in self._contents.keys() - self._clones.keys():
            if name not in arrays or _arrays.read(arrays[name]) != self._contents[name]:
                raise WrongOutput(
                    f"{who} changed its input {name}. If it should, name it in `mutates`"
                )

    def nudged(self, call: Call, steps: int) -> Arguments:
        """Copies, whose reals are a little smaller."""

        def change(_: str, array: Any) -> Any:
            contents = _arrays.read(array)
            if not contents or not contents.data:
                return array
            return _arrays.write(_arrays.clone(array), varied(contents, steps, slightly=True))

        self.restore()
        args, kwargs = (_arrays.mapped(each, "", change) for each in (self.args, self.kwargs))
        return Arguments(dataclasses.replace(call, args=args, kwargs=kwargs))

    def vary(self, step: int) -> None:
        """Step 0 writes the same data again. Integers are often indices or lengths, so they change
        only where no other input does."""
        self.restore()
        inputs = {name: each for name, each in self._contents.items() if not is_zero(each)}
        reals = {name for name, each in inputs.items() if each.dtype.startswith(("f", "bf", "c"))}

        def change(name: str, array: Any) -> Any:
            if name in (reals or inputs) and _arrays.is_writable(array):
                data = varied(inputs[name], step)
                if step:
                    self._contents[name] = inputs[name]._replace(data=bytes(data))
                return _arrays.write(array, data)
            return array

        self.args = _arrays.mapped(self.args, "args", change)
        self.kwargs = _arrays.mapped(self.kwargs, "kwargs", change)
        self._keep_mutated()
        if step and len(inputs) > 1:
            # Arguments may be views of one another.
            self.remember()


def check(call: Call, arguments: Arguments, result: Any) -> None:
    """The operation has gone first, so it cannot have found the reference's result in memory."""
    parts = result.values() if isinstance(result, dict) else result
    for part in parts if isinstance(result, (tuple, list, dict)) else [result]:
        if isinstance(part, (Generator, Coroutine, AsyncGenerator, map, filter)):
            raise Error(f"the operation returns a {type(part).__name__}, so its work is never done")
    arguments.require_untouched("the operation")
    if call.reference is None:
        return
    reference = call.reference
    returned = outputs_of(result, "the operation")
    written = arguments.written()

    def expected_of(inputs: Arguments) -> Outputs:
        outputs = outputs_of(reference(*inputs.args, **inputs.kwargs), "the reference")
        inputs.require_untouched("the reference")
        if not returned and len(outputs) == len(written):
            # A kernel writes its output, and a reference may simply return it.
            return dict(zip(written, outputs.values()))
        return {**outputs, **inputs.written()}

    arguments.restore()
    got, expected = {**returned, **written}, expected_of(arguments)
    # An operation may write to `out` and return it, where the reference makes a new array.
    for name in arguments.returned_alone(result) & written.keys() if returned else ():
        del got[name], expected[name]
    compare(call, got, expected, lambda steps: expected_of(arguments.nudged(call, steps)))
    arguments.restore()
