"""Times the peer workloads that PyTorch has with Triton's two timers, and prints JSON."""

import json
from functools import partial
from typing import Callable

import torch
from triton import testing


def main() -> None:
    workloads: dict[str, Callable[[], object]] = {}
    for name, n in {"4096": 1 << 12, "1Mi": 1 << 20, "64Mi": 1 << 26}.items():
        x, y = (2 * torch.rand(n, device="cuda") - 1 for _ in range(2))
        workloads[f"saxpy/n={name}"] = partial(y.add_, x, alpha=0.5)
    workloads["memset"] = partial(torch.empty(64 << 20, dtype=torch.uint8, device="cuda").fill_, 90)
    workloads["empty"] = partial(torch.cuda._sleep, 0)

    times = {
        timer.__name__: {
            name: 1e6 * timer(work, return_mode="median") for name, work in workloads.items()
        }
        for timer in (testing.do_bench, testing.do_bench_cudagraph)
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
