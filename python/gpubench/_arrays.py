"""Reads and writes the arrays of the frameworks that the user has imported."""

from __future__ import annotations

import copy
import ctypes
import dataclasses
import struct
import sys
from typing import Any, Callable, Iterator, NamedTuple


class Contents(NamedTuple):
    """An array's elements, in the host's memory."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes


# The module and the name of each class of arrays.
CLASSES = (
    ("torch", "Tensor"),
    ("torch.nn", "Parameter"),
    ("numpy", "ndarray"),
    ("cupy", "ndarray"),
    ("numba.cuda.cudadrv.devicearray", "DeviceNDArray"),
)


def framework_of(value: object) -> str | None:
    """None for a subclass too, which could put its work off until it is read."""
    for module, name in CLASSES:
        if type(value) is getattr(sys.modules.get(module), name, None):
            return module.partition(".")[0]
    if type(value).__module__.startswith(("jax.", "jaxlib.")) and hasattr(value, "dtype"):
        return "jax"
    return None


def parts_of(value: Any, owners: tuple[Any, ...]) -> dict[Any, Any] | None:
    """What a tuple, list, dict or dataclass holds, by index, key or field. None for all else, and
    for a link back to one of the structures that hold it."""
    if any(value is owner for owner in owners):
        return None
    if isinstance(value, dict):
        return value
    if isinstance(value, (tuple, list)):
        return dict(enumerate(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return None


def name_within(value: Any, name: str, key: Any) -> str:
    return f"{name}[{key!r}]" if isinstance(value, (tuple, list, dict)) else f"{name}.{key}"


def leaves(value: Any, name: str, owners: tuple[Any, ...] = ()) -> Iterator[tuple[str, Any]]:
    """What such a structure holds at any depth, each with an expression for it."""
    parts = parts_of(value, owners)
    if parts is None:
        yield name, value
    for key, item in (parts or {}).items():
        yield from leaves(item, name_within(value, name, key), (*owners, value))


def mapped(
    value: Any, name: str, change: Callable[[str, Any], Any], owners: tuple[Any, ...] = ()
) -> Any:
    """The same structure, with what `change` returns for each array; itself if nothing is new."""
    old = parts_of(value, owners)
    if old is None:
        return change(name, value) if framework_of(value) else value
    new = {
        key: mapped(item, name_within(value, name, key), change, (*owners, value))
        for key, item in old.items()
    }
    if all(new[key] is old[key] for key in old):
        return value
    if isinstance(value, dict):
        return new
    if isinstance(value, (tuple, list)):
        return getattr(value, "_make", type(value))(new.values())
    twin = copy.copy(value)
    for field, item in new.items():
        # The class may be frozen.
        object.__setattr__(twin, field, item)
    return twin


def on_host(array: Any) -> Any:
    framework = framework_of(array)
    if framework == "cupy":
        return array.get()
    return array.copy_to_host() if framework == "numba" else sys.modules["numpy"].asarray(array)


def read(value: Any) -> Contents | None:
    """None for what is neither an array nor a number."""
    for kind, dtype, form in (bool, "bool", "?"), (int, "int64", "q"), (float, "float64", "d"):
        if type(value) is kind:
            return Contents(dtype, (), struct.pack(form, value))
    if framework_of(value) == "torch":
        dense = value.detach().to_dense().resolve_conj().resolve_neg().cpu().contiguous()
        size = dense.numel() * dense.element_size()
        data = bytes((ctypes.c_char * size).from_address(dense.data_ptr())) if size else b""
        return Contents(str(dense.dtype).partition(".")[2], tuple(dense.shape), data)
    if framework_of(value) or isinstance(value, getattr(sys.modules.get("numpy"), "generic", ())):
        array = on_host(value)
        if not array.dtype.hasobject:
            return Contents(array.dtype.name, tuple(array.shape), array.tobytes())
    return None


def is_writable(array: Any) -> bool:
    """Not if several elements share an address, as after a broadcast."""
    if framework_of(array) == "torch":
        strides = array.stride() if str(array.layout) == "torch.strided" else (0,)
    else:
        strides = getattr(array, "strides", ())
    shared = any(stride == 0 and extent > 1 for stride, extent in zip(strides, array.shape))
    return not shared and (framework_of(array) != "numpy" or bool(array.flags.writeable))


def write(array: Any, data: bytearray) -> Any:
    """Gives an array other contents, and returns it; for JAX, whose arrays are fixed, a new one."""
    framework = framework_of(array)
    if framework == "torch":
        source = sys.modules["torch"].frombuffer(data, dtype=array.dtype)
        array.detach().copy_(source.view(array.shape))
        return array
    source = sys.modules["numpy"].frombuffer(data, array.dtype).reshape(array.shape)
    if framework == "jax":
        return sys.modules["jax"].device_put(source, array.sharding).block_until_ready()
    if framework == "numba" and array.is_f_contiguous():
        source = source.copy(order="F")
    return assign(array, sys.modules["cupy"].asarray(source) if framework == "cupy" else source)


def clone(array: Any) -> Any:
    """A copy in the same kind of memory."""
    framework = framework_of(array)
    if framework == "numba":
        return assign(sys.modules["numba.cuda"].device_array_like(array), array)
    return array.detach().clone() if framework == "torch" else array.copy()


def assign(array: Any, source: Any) -> Any:
    """Puts a clone's contents back, and returns the array as `write` does."""
    framework = framework_of(array)
    if framework == "jax":
        return source.copy().block_until_ready()
    if framework == "torch":
        array.data.copy_(source)
    elif framework == "numba":
        array.copy_to_device(source)
    else:
        array[...] = source
    return array
