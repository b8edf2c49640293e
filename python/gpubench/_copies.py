"""Runs an operation on copies of its inputs. A result that is cached for an array is of no use for
its copy, and an early copy has the data that the operation has since changed in place."""

from __future__ import annotations

import contextlib
import copy
from typing import Any

from . import _arrays, _frameworks
from ._places import Place

MOST_ARRAYS = 256


def size_of(array: Any) -> int:
    is_torch = _arrays.framework_of(array) == "torch"
    return int(array.untyped_storage().nbytes() if is_torch else array.nbytes)


def is_real(array: Any) -> bool:
    return "float" in str(array.dtype)


def can_move(array: Any, on_gpu: bool) -> bool:
    """Weights may be prepared once, and a copy of a view or of pinned memory would be neither."""
    framework = _arrays.framework_of(array)
    if framework == "torch":
        is_weight = type(array).__name__ == "Parameter"
        is_there = array.device.type == ("cuda" if on_gpu else "cpu")
        return is_there and not is_weight and _arrays.is_writable(array)
    if framework == "jax":
        return not array.is_deleted()
    is_there = framework == ("cupy" if on_gpu else "numpy")
    is_plain = is_there and array.base is None and not array.dtype.hasobject
    return is_plain and _arrays.is_writable(array)


def movable(places: list[Place], room: int) -> dict[int, Any]:
    """By id, the arrays of which there is room for a copy."""
    on_gpu = bool(_frameworks.torch_on_gpu()) or _frameworks.gpu_frameworks_in_use()
    arrays = [place.get() for place in places[:MOST_ARRAYS]]
    # A backward pass needs the very tensors that its graph was made from.
    has_graph = any(getattr(array, "grad_fn", None) for array in arrays)
    chosen = {}
    for array in arrays:
        if has_graph and getattr(array, "requires_grad", False):
            continue
        if id(array) not in chosen and can_move(array, on_gpu) and size_of(array) <= room:
            room -= size_of(array)
            chosen[id(array)] = array
    return chosen


def copies_of(arrays: dict[int, Any]) -> dict[int, Any]:
    """They have the same strides, and those that shared memory still do."""
    copies = copy.deepcopy(arrays)
    for each in copies.values():
        if _arrays.framework_of(each) == "torch":
            vars(each).clear()
    _frameworks.wait_for(list(copies.values()))
    return copies


def put_back(place: Place, array: Any, its_copy: Any) -> None:
    """The operation may have put its result there, or have emptied the container."""
    with contextlib.suppress(LookupError, TypeError):
        if place.get() is its_copy:
            place.put(array)


def write_back(array: Any, its_copy: Any, as_it_was: Any) -> None:
    """The operation may also have written the array itself, by another name."""
    # A packed or quantised type has no comparison, and is no counter.
    with contextlib.suppress(RuntimeError, TypeError):
        if (its_copy != as_it_was).any():
            _arrays.assign(array, its_copy)


def filled_since(record: dict[Any, Any], early: dict[Any, Any]) -> dict[Any, Any]:
    """What the operation has left beside its inputs, such as a plan. A number may be a counter."""
    return {
        key: value
        for key, value in record.items()
        if early.get(key) is None and not isinstance(value, (int, float, str, type(None)))
    }


class Copies:
    def __init__(self) -> None:
        self._early: dict[int, Any] = {}
        self._records: dict[int, tuple[dict[Any, Any], dict[Any, Any]]] = {}
        # While an array lives, no other has its id or its address.
        self._alive: list[dict[int, Any]] = []
        self._undo = contextlib.ExitStack()

    def keep(self, places: list[Place], room: int) -> None:
        """Integers may be counters that have to stay in step with the host, so none is kept."""
        reals = {key: array for key, array in movable(places, room).items() if is_real(array)}
        self._alive.append(reals)
        self._early = copies_of(reals)
        records = (place.record for place in places if place.record is not None)
        self._records = {id(record): (record, dict(record)) for record in records}

    def empty_records(self) -> None:
        """A new batch comes without what was worked out for the last one."""
        for record, early in self._records.values():
            for key, value in filled_since(record, early).items():
                self._undo.callback(record.__setitem__, key, value)
                if key in early:
                    record[key] = None
                else:
                    del record[key]

    def enter(self, places: list[Place], room: int) -> None:
        arrays = movable(places, room)
        copies = copies_of({key: self._early.get(key, array) for key, array in arrays.items()})
        self._alive.append(copies)
        for place, array in [(place, place.get()) for place in places]:
            if id(array) in copies:
                self._undo.callback(put_back, place, array, copies[id(array)])
                place.put(copies[id(array)])
        for key, array in arrays.items():
            if not is_real(array) and _arrays.framework_of(array) != "jax":
                self._undo.callback(write_back, array, copies[key], _arrays.clone(array))

    def leave(self) -> None:
        self._undo.close()
