"""Measures the time and memory of `list` and `compare` on many cases, and of refusals."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmark import cost_of

BENCH = "[[bench]]\nname = 'b'\nkernel = 'builtin:saxpy'\n"


def report(label: str, command: list[str], code: int = 0, runs: int = 5) -> None:
    seconds, megabytes = min(cost_of(command, code) for _ in range(runs))
    print(f"{label}: {seconds:.3f} s, {megabytes:.0f} MB", flush=True)


def write_results(file: Path, cases: int, scale: float) -> str:
    """A case at a time, as a child starts with this process's memory to its name."""
    with file.open("w") as out:
        out.write('{"format": "gpubench", "version": 1, "device": {"key": "g"}, "cases": [')
        for n in range(cases):
            rounds = [(1000 + n + k) * (scale if n % 10 == 0 else 1) for k in range(10)]
            timing = {"chunk": 16, "time_ns": rounds[5], "rounds_ns": rounds}
            case = {"id": f"s/b/n={n}", "timing": timing, "metrics": {"gpu_gib_s": 1000}}
            out.write(("," if n else "") + json.dumps(case))
        out.write("]}")
    return str(file)


def scale(program: str, folder: Path) -> None:
    spec = folder / "s.toml"
    for cases in (1000, 10_000):
        spec.write_text(BENCH + f"axes.n = {[*range(1, 101)]}\naxes.k = {[*range(cases // 100)]}")
        report(f"list, {cases} cases", [program, "list", str(spec)])
        sides = [write_results(folder / f"{slower}.json", cases, slower) for slower in (1, 1.1)]
        report(f"compare, {cases} cases", [program, "compare", *sides], 1)
    refused = {
        "a spec of 5 MiB": "#" * (5 << 20),
        "an exponent": "params.n = '9^9^9^9'",
        "nesting": "params.n = " + "[" * 100_000,
        "a billion cases": "\n".join(f"axes.{axis} = {list(range(1, 1001))}" for axis in "nab"),
    }
    for label, keys in refused.items():
        spec.write_text(BENCH + keys)
        report(f"refusing {label}", [program, "list", str(spec)], 2)


def counters(program: str, folder: Path) -> None:
    spec = folder / "s.toml"
    for cases in (4, 40):
        spec.write_text(BENCH + f"params.n = '1Mi'\nrounds = 1\naxes.k = {list(range(cases))}")
        command = [program, "run", str(spec), "--device", "0", "--no-ci"]
        report(f"counters, {cases} cases", command, runs=1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="ci/benchmark-scale", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--counters", action="store_true", help="their memory instead, on a GPU")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (counters if options.counters else scale)(options.program, Path(name))


if __name__ == "__main__":
    main()
