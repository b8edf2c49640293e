"""Measures the cost of watching a program, a gate on a PyTorch script, and `monitor`."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmark import neighbour, timed

LAUNCHES = 1_000_000
MODEL = "kernels/examples/model"


def peak_megabytes(command: list[str]) -> float:
    """The largest resident memory of the command or any process that it waited for."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_maxrss / 1000


def overhead(program: str, folder: Path) -> None:
    binary, figure, results = (str(folder / name) for name in ("program", "us", "results.json"))
    timed(["nvcc", "-O2", "-arch=native", "-o", binary, "tests/gpu/program.cu", "-ldl"])
    command = [binary, "launches", str(LAUNCHES), figure]
    ways = {"alone": command}
    for name, key in (("timed by kernels", "launch_skip = 1"), ("timed by range", "range = 'step'")):
        spec = folder / f"{len(ways)}.toml"
        spec.write_text(f"[[bench]]\nname = 'b'\ncommand = {command}\nrounds = 1\n{key}\n")
        ways[name] = [program, "run", str(spec), "--no-ci", "--no-counters", "--out", results]
    tracing = ["--engine", "trace", "--launch-skip", "1", "--out", results]
    ways["traced"] = [program, "profile", *tracing, "--", *command]

    costs: dict[str, list[float]] = {name: [] for name in ways}
    facts = {}
    for _ in range(3):
        for name, way in ways.items():
            facts[name] = f"{peak_megabytes(way):.0f} MB resident"
            costs[name].append(float(Path(figure).read_text()))
            if name != "alone":
                timing = json.loads(Path(results).read_text())["cases"][0]["timing"]
                facts[name] += f", {timing['launches']} launches recorded"
    for name, each in costs.items():
        added = statistics.median(each) - statistics.median(costs["alone"])
        print(f"{name}: {each} us a launch, {added:+.2f}; {facts[name]}", flush=True)


def pytorch(program: str, folder: Path) -> None:
    flags = [f"{MODEL}.toml", "--baselines", str(folder), "--ci"]
    _, seconds, _ = timed([program, "baseline", "update", *flags])
    print(f"baseline update: {seconds:.0f} s", flush=True)
    runs = [timed([program, "run", *flags, "--no-counters"], (0, 1, 4)) for _ in range(5)]
    wall = statistics.median(seconds for _, seconds, _ in runs)
    print(f"unchanged: exits {dict(Counter(code for code, _, _ in runs))}, median {wall:.0f} s")
    code, seconds, text = timed([program, "run", *flags, "--set", "rows=16800"], (0, 1, 4))
    print(f"5% more rows: exit {code} in {seconds:.0f} s\n{text}", flush=True)

    script = [f"{MODEL}.py", "16000"]
    tracing = ["--engine", "trace", "--report", "json"]
    ours = json.loads(timed([program, "profile", *tracing, "--", sys.executable, *script])[2])
    theirs = json.loads(timed([sys.executable, "ci/torch_peer.py", *script])[2])
    for kernel in ours["cases"][0]["profile"]["summary"]["kernels"]:
        word = kernel["name"].split("<")[0].split("::")[-1]
        mean = kernel["ns"] / kernel["count"]
        peer = next(ns for name, ns in theirs.items() if word in name)
        print(f"{word}: {mean / 1000:.1f} us, torch.profiler {peer / 1000:.1f} us")


def monitor(program: str, folder: Path) -> None:
    readings = {
        "utilization.gpu": "gpu_util_pct",
        "utilization.memory": "memory_util_pct",
        "memory.used": "memory_used_bytes",
        "temperature.gpu": "temperature_c",
        "power.draw": "power_w",
        "clocks.gr": "graphics_mhz",
        "clocks.sm": "sm_mhz",
        "clocks.mem": "memory_mhz",
    }
    query = ["--id=0", "--format=csv,noheader,nounits", "--query-gpu=" + ",".join(readings)]
    with neighbour(program, folder, 20):
        time.sleep(3)
        text = timed([program, "monitor", "--count", "1", "--report", "json"])[2]
        theirs = timed(["nvidia-smi", *query])[2].split(",")
    ours = json.loads(text.splitlines()[0])
    ours["memory_used_bytes"] /= 1 << 20
    for (name, reading), value in zip(readings.items(), theirs, strict=True):
        print(f"{name}: monitor {ours[reading]:.1f}, nvidia-smi {value.strip()}")


def main() -> None:
    parts = {part.__name__: part for part in (overhead, pytorch, monitor)}
    parser = argparse.ArgumentParser(prog="ci/benchmark-commands", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=list(parts), action="append", help="one part; repeatable")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        for part in options.only or parts:
            parts[part](options.program, Path(name))


if __name__ == "__main__":
    main()
