"""Operations that need each of the GPU's methods, and kernels with planted faults."""

import torch
import triton
import triton.language as tl

import gpubench


def launching(how):
    x = torch.randn(1 << 22, device="cuda", requires_grad=True)
    y = x.sin()
    data = x.detach()
    return {
        "plainly": data.sin,
        "backward": lambda: torch.autograd.grad(y, x, data, retain_graph=True),
        "waiting": lambda: data.sum().item(),
        "randomly": lambda: torch.randn_like(data),
        "out_of_bounds": lambda: data[torch.full((1,), 1 << 30, device="cuda")],
        "nothing": int,
        "last": data.sin,
    }[how]


@triton.jit
def scale_kernel(x, y, n, STRIDE: tl.constexpr):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(y + i, 2 * tl.load(x + (i * STRIDE) % n))


@triton.jit
def polynomial_kernel(x, y):
    i = tl.program_id(0) * 8192 + tl.arange(0, 8192)
    value = tl.load(x + i)
    total = value
    for _ in range(16):
        total = total * value + tl.max(total) * 1e-3
    tl.store(y + i, total)


def planted(fault, on):
    x = torch.rand(1 << 24, device="cuda")
    y = torch.empty_like(x)

    def strided():
        scale_kernel[(len(x) // 1024,)](x, y, len(x), 33 if on else 1)

    def spilling():
        polynomial_kernel[(len(x) // 8192,)](x, y, maxnreg=64 if on else 255)

    def two_kernels():
        torch.sin(x, out=y)
        strided()

    def one_more():
        torch.sin(x, out=y)
        return x.cos() if on else None

    return gpubench.Call(locals()[fault])


def hiding(how, on):
    """With `on`, each does far more on the GPU in a way that a graph of a few calls leaves out."""
    x, known, calls = torch.full((1 << 16,), 9.0, device="cuda"), {}, [0]

    def cached():
        if on and id(x) not in known:
            known[id(x)] = x
            torch.cuda._sleep(2_000_000)
        return x + 1

    def rare():
        calls[0] += 1
        if on and calls[0] % 200 == 0:
            torch.cuda._sleep(4_000_000)
        return x + 1

    def lazy_table():
        if on and not known:
            known["table"] = torch.cuda._sleep(2_000_000)
        return x + 1

    def planned(batch):
        if on and "plan" not in batch:
            torch.cuda._sleep(2_000_000)
            batch["plan"] = batch["x"].argsort()
        return batch["x"] + 1

    if how == "planned":
        return gpubench.Call(planned, ({"x": x},))
    if how == "cached":
        cached()
    return {"cached": cached, "rare": rare, "lazy_table": lazy_table}[how]
