"""A PyTorch model with a Triton kernel: `model.py ROWS`. It knows nothing of gpubench."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[misc]
def swish(out: tl.tensor, x: tl.tensor, count: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + at, mask=at < count)
    tl.store(out + at, values * tl.sigmoid(values), mask=at < count)


def main(rows: int) -> None:
    torch.manual_seed(0)
    x = torch.randn(rows, 4096, device="cuda")
    out = torch.empty_like(x)
    for _ in range(25):
        with torch.cuda.nvtx.range("step"):
            swish[(triton.cdiv(x.numel(), 1024),)](out, x, x.numel(), BLOCK=1024)
            torch.softmax(out, dim=1)
    torch.cuda.synchronize()


if __name__ == "__main__":
    main(int(sys.argv[1]))
