"""Reads and writes the arrays of the frameworks that the user has imported."""

from __future__ import annotations

import ctypes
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
    if isinstance(value, getattr(sys.modules.get("jax"), "Array", ())):
        return "jax"
    return None


def leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """What tuples, lists and dicts hold, each with an expression for it."""
    if isinstance(value, (tuple, list, dict)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{name}[{key!r}]")
    else:
        yield name, value


def mapped(value: Any, name: str, change: Callable[[str, Any], Any]) -> Any:
    """The same structure, with what `change` returns for each array; itself if nothing is new."""
    if not isinstance(value, (tuple, list, dict)):
        return change(name, value) if framework_of(value) else value
    old = value if isinstance(value, dict) else dict(enumerate(value))
    new = {key: mapped(item, f"{name}[{key!r}]", change) for key, item in old.items()}
    if all(new[key] is old[key] for key in old):
        return value
    if isinstance(value, dict):
        return new
    return getattr(value, "_make", type(value))(new.values())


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
        copy = value.detach().to_dense().resolve_conj().resolve_neg().cpu().contiguous()
        size = copy.numel() * copy.element_size()
        data = bytes((ctypes.c_char * size).from_address(copy.data_ptr())) if size else b""
        return Contents(str(copy.dtype).partition(".")[2], tuple(copy.shape), data)
    if framework_of(value) or isinstance(value, getattr(sys.modules.get("numpy"), "generic", ())):
        copy = on_host(value)
        if not copy.dtype.hasobject:
            return Contents(copy.dtype.name, tuple(copy.shape), copy.tobytes())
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
