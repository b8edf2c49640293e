from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, Mapping, Sequence


@dataclass
class Call:
    """One operation, `fn(*args, **kwargs)`, and how to check it.

    `reference` takes the same arguments and gives the right result. `rtol` and `atol` replace the
    defaults of the result's type. `mutates` has the positions, or the keywords, of the arrays that
    `fn` may write.
    `work` has the "bytes", "flops" or "items" of one operation.
    """

    fn: Callable[..., Any]
    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    reference: Callable[..., Any] | None = None
    rtol: float | None = None
    atol: float | None = None
    mutates: Sequence[int | str] = ()
    work: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        if not callable(self.fn):
            raise TypeError(f"fn must be callable, and is a {type(self.fn).__name__}")
        if self.reference is not None and not callable(self.reference):
            raise TypeError("reference must be a function that takes the arguments, not its result")
        if not isinstance(self.args, (tuple, list)):
            raise TypeError("args must be a tuple; for one argument write args=(x,)")
        if not isinstance(self.mutates, (tuple, list)):
            raise TypeError("mutates must be a tuple of positions, such as mutates=(0,)")
        for position in self.mutates:
            if position not in range(len(self.args)) and position not in self.kwargs:
                raise ValueError(f"mutates has {position!r}, which is no position or keyword")
        for name, tolerance in ("rtol", self.rtol), ("atol", self.atol):
            if tolerance is not None and not 0 <= tolerance < float("inf"):
                raise ValueError(f"{name} must be finite and not negative")
        for name, amount in (self.work or {}).items():
            if name not in ("bytes", "flops", "items") or not 0 <= amount < float("inf"):
                raise ValueError(f"work takes amounts of bytes, flops and items, not {name!r}")


@dataclass
class WithoutGradients:
    """An operation that first drops the gradients of some tensors, as `grad_to_none` asks."""

    fn: Callable[[], Any]
    tensors: Sequence[Any]

    def drop(self) -> None:
        for tensor in self.tensors:
            tensor.grad = None

    def __call__(self) -> Any:
        self.drop()
        return self.fn()


def as_call(operation: object) -> Call:
    if isinstance(operation, Call):
        return operation
    if callable(operation):
        return Call(operation)
    raise TypeError(f"expected a callable or a gpubench.Call, and got a {type(operation).__name__}")
