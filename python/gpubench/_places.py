"""Finds where an operation keeps its input arrays, so that others can be put there."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import types
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from . import _arrays
from ._call import WithoutGradients

MOST_PLACES = 4096
EMPTY_CELL = types.CellType()


class Place(NamedTuple):
    get: Callable[[], Any]
    put: Callable[[Any], object]
    # The entries of the record or the dict that it is one of.
    record: dict[Any, Any] | None = None


def entry(owner: Any, key: Any) -> Place:
    return Place(lambda: owner[key], functools.partial(owner.__setitem__, key))


def attribute(owner: Any, name: str) -> Place:
    return Place(lambda: getattr(owner, name), functools.partial(setattr, owner, name))


def element(outer: Place, index: int) -> Place:
    def put(item: Any) -> None:
        old = outer.get()
        items = list(old)
        items[index] = item
        outer.put(getattr(old, "_make", type(old))(items))

    return Place(lambda: outer.get()[index], put)


def closure_of(fn: Any) -> list[Place]:
    cells = fn.__closure__ if isinstance(fn, types.FunctionType) else None
    return [attribute(cell, "cell_contents") for cell in cells or () if cell != EMPTY_CELL]


def variables_of(fn: Any) -> Iterator[Place]:
    """What a callable has bound, and the globals that it names."""
    if isinstance(fn, functools.partial):
        rebind = getattr(fn, "__setstate__")
        yield Place(lambda: fn.args, lambda args: rebind((fn.func, args, fn.keywords, vars(fn))))
        yield attribute(fn, "keywords")
    elif isinstance(fn, types.MethodType):
        yield attribute(fn, "__self__")
    elif isinstance(fn, types.FunctionType):
        yield attribute(fn, "__defaults__")
        names = (name for name in fn.__code__.co_names if name in fn.__globals__)
        yield from (entry(fn.__globals__, name) for name in names)
        yield from closure_of(fn)


def inside(place: Place, names: tuple[str, ...]) -> list[Place]:
    """The items of a small container, and the attributes that the code names or a record has."""
    value = place.get()
    if isinstance(value, (dict, list, tuple)) and len(value) > MOST_PLACES // 4:
        return []
    if isinstance(value, tuple):
        return [element(place, index) for index in range(len(value))]
    if isinstance(value, list):
        return [entry(value, index) for index in range(len(value))]
    if isinstance(value, (type, types.ModuleType)):
        return []
    held = value if isinstance(value, dict) else vars(value)
    if dataclasses.is_dataclass(value) or isinstance(value, (dict, types.SimpleNamespace)):
        return [entry(held, key)._replace(record=held) for key in held]
    return [entry(held, name) for name in held if name in names]


def holding_arrays(outermost: Iterable[Place], fn: Any) -> list[Place]:
    names = getattr(getattr(fn, "__code__", None), "co_names", ())
    places, found = list(outermost), []
    for place in places:
        # Most values have no attributes, and a proxy may refuse any question.
        with contextlib.suppress(Exception):
            if _arrays.framework_of(place.get()):
                found.append(place)
            elif len(places) < MOST_PLACES:
                places.extend(inside(place, names))
    return found


def arrays_in(value: Any, fn: Any = None) -> list[Place]:
    return holding_arrays([entry([value], 0)], fn)


def places_of(fn: Any, args: list[Any], kwargs: dict[str, Any]) -> list[Place]:
    """The arrays among the arguments and in the closure of `fn`. If no argument is one, those among
    all its variables, or else those of the functions that it calls. What lies deeper is the code's
    own, such as a table."""
    found = arrays_in([args, kwargs], fn)
    if found:
        return found + holding_arrays(closure_of(fn), fn)
    callables = [fn.fn if isinstance(fn, WithoutGradients) else fn]
    for _ in range(2):
        variables = [(each, list(variables_of(each))) for each in callables]
        if found := [place for each, own in variables for place in holding_arrays(own, each)]:
            break
        callables = [place.get() for _, own in variables for place in own]
    return found
