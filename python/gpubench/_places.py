"""Finds where an operation keeps its inputs, so that others can be put there."""

from __future__ import annotations

import dataclasses
import functools
import types
from typing import Any, Callable, Iterator, NamedTuple

from . import _arrays
from ._call import WithoutGradients


class Place(NamedTuple):
    value: Any
    put: Callable[[Any], None]

    def arrays(self) -> list[Any]:
        return [leaf for _, leaf in _arrays.leaves(self.value, "") if _arrays.framework_of(leaf)]


def entries(owner: Any, keys: Any) -> list[Place]:
    return [Place(owner[key], functools.partial(owner.__setitem__, key)) for key in keys]


def bind_again(bound: Any, args: tuple[Any, ...]) -> None:
    bound.__setstate__((bound.func, args, bound.keywords, vars(bound)))


def variables_of(fn: Any) -> Iterator[Place]:
    """What a callable has bound, and the globals that it names."""
    if isinstance(fn, functools.partial):
        yield Place(fn.args, functools.partial(bind_again, fn))
        yield from entries(fn.keywords, list(fn.keywords))
    elif isinstance(fn, types.MethodType):
        yield Place(fn.__self__, lambda _: None)
    elif isinstance(fn, types.FunctionType):
        yield Place(fn.__defaults__, functools.partial(setattr, fn, "__defaults__"))
        yield from entries(fn.__globals__, fn.__globals__.keys() & fn.__code__.co_names)
        for cell in fn.__closure__ or ():
            if cell != types.CellType():
                yield Place(cell.cell_contents, functools.partial(setattr, cell, "cell_contents"))


def attributes_of(owner: Any, names: tuple[str, ...]) -> list[Place]:
    """Those that the code names, or all of a plain record."""
    if isinstance(owner, (type, types.ModuleType)) or _arrays.framework_of(owner):
        return []
    held = getattr(owner, "__dict__", {})
    is_record = dataclasses.is_dataclass(owner) or isinstance(owner, types.SimpleNamespace)
    return entries(held, [name for name in held if is_record or name in names])


def holding_arrays(places: list[Place], fn: Any) -> list[Place]:
    names = getattr(getattr(fn, "__code__", None), "co_names", ())
    inner = [each for place in places for each in attributes_of(place.value, names)]
    return [place for place in places + inner if place.arrays()]


def places_of(fn: Any, args: list[Any], kwargs: dict[str, Any]) -> list[Place]:
    """The arguments that hold arrays. If there are none, the variables of `fn` that do, or else
    those of the functions that it calls. What lies deeper is the code's own, such as a table."""
    found = holding_arrays(entries(args, range(len(args))) + entries(kwargs, list(kwargs)), fn)
    callables = [fn.fn if isinstance(fn, WithoutGradients) else fn]
    for _ in range(2):
        if found:
            break
        variables = [(each, list(variables_of(each))) for each in callables]
        found = [place for each, own in variables for place in holding_arrays(own, each)]
        callables = [place.value for _, own in variables for place in own]
    return found
