"""The C interface of libgpubench-python.so, as harness/worker/python/interface.hpp declares it."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import sys
from pathlib import Path
from typing import Any

INTERFACE = 2
Hook = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int64)
Again = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)


class Error(Exception):
    """gpubench could not measure an operation."""


class WrongOutput(Error):
    """An operation gave a wrong result, or changed an input."""


def library_folder() -> Path:
    """In a wheel it lies within the package, and in a build the package lies within it."""
    package = Path(__file__).absolute().parent
    within = package / "lib" / "gpubench"
    return within if within.is_dir() else package.parent.parent


def load_frameworks_cupti() -> None:
    """Only one copy of CUPTI can work in a process, so gpubench takes the framework's."""
    if "GPUBENCH_CUPTI" not in os.environ:
        for folder in sys.path:
            for copy in Path(folder).glob("nvidia/*/lib/libcupti.so.*"):
                ctypes.CDLL(str(copy))


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(library_folder() / "libgpubench-python.so"))
    if loaded.gpubench_interface() != INTERFACE:
        raise Error("the gpubench package and its library are of different releases")
    text, size, real = ctypes.c_char_p, ctypes.c_size_t, ctypes.c_double
    signatures: list[tuple[Any, Any, tuple[Any, ...]]] = [
        (loaded.gpubench_request, text, (text, text, Hook)),
        (loaded.gpubench_answer, None, (text,)),
        (loaded.gpubench_compare, text, (text, text, text, text, size, real, real)),
        (loaded.gpubench_is_rounding, ctypes.c_bool, (text, text, text, size, real, Again)),
        (loaded.gpubench_nudge, None, (text, ctypes.c_void_p, size, ctypes.c_int)),
        (loaded.gpubench_vary, None, (text, ctypes.c_void_p, size, ctypes.c_int)),
    ]
    for function, result, arguments in signatures:
        function.restype, function.argtypes = result, arguments
    return loaded


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def request(name: str, argument: object = None, hook: Any = Hook(0)) -> Any:
    message = encoded(json.dumps(argument, ensure_ascii=False))
    reply = library().gpubench_request(name.encode(), message, hook).decode(errors="replace")
    if not reply.startswith("{"):
        raise Error(reply)
    return json.loads(reply)
