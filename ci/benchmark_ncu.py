"""Reads the same counters with gpubench and with Nsight Compute, and fails where they disagree."""

import argparse
import csv
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmark import neighbour, timed

SPEC = "ci/ncu.toml"
INSTRUCTIONS = "smsp__inst_executed.sum"
SECTORS = [f"l1tex__t_sectors_pipe_lsu_mem_global_op_{way}.sum" for way in ("ld", "st")]
DRAM = "dram__bytes_read.sum"
PEAKS = [
    f"{unit}.avg.pct_of_peak_sustained_elapsed"
    for unit in ("gpu__compute_memory_throughput", "lts__throughput", "sm__throughput")
]
LIMITERS = ["warps", "blocks", "registers", "shared_mem"]
LIMITS = [f"launch__occupancy_limit_{limiter}" for limiter in LIMITERS]
METRICS = [*PEAKS, INSTRUCTIONS, *SECTORS, DRAM, *LIMITS]

Values = dict[str, float]


def limiter(values: Values) -> str:
    """The first of the limits that tie, and the blocks that it allows."""
    name = min(LIMITS, key=lambda limit: values[limit])
    return f"{name.removeprefix('launch__occupancy_limit_')} {values[name]:.0f}"


def compare(program: str) -> bool:
    timed([program, "check", SPEC])
    asked = ["--engine", "counters", "--counters", ",".join(METRICS), "--report", "json"]
    _, our_seconds, text = timed([program, "profile", SPEC, *asked])
    results = json.loads(text)
    plain = ["--clock-control", "none", "--cache-control", "none", "--profile-from-start", "off"]
    table = ["--csv", "--page", "raw", "--print-units", "base", "--metrics", ",".join(METRICS)]
    _, their_seconds, text = timed(["ncu", *plain, *table, program, "exec", SPEC])
    rows = list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))[1:]

    print(f"{results['device']['name']}; each cell is gpubench / ncu\n")
    print("| Kernel | us | Instructions | L1 sectors | DRAM read, MB | Highest % | Limiter |")
    print("| --- " * 7 + "|")
    agree = True
    for case, row in zip(results["cases"], rows, strict=True):
        sides = [case["metrics"], {name: float(row[name].replace(",", "")) for name in METRICS}]
        instructions = [side[INSTRUCTIONS] for side in sides]
        sectors = [sum(side[name] for name in SECTORS) for side in sides]
        dram = [side[DRAM] for side in sides]
        peak = [max(side[name] for name in PEAKS) for side in sides]
        limiters = [limiter(side) for side in sides]
        streams = dram[1] >= 10 * results["device"]["l2_bytes"]
        cells = [
            case["id"].removeprefix("ncu/"),
            f"{case['timing']['time_ns'] / 1000:.0f}",
            " / ".join(f"{count:.0f}" for count in instructions),
            " / ".join(f"{count:.0f}" for count in sectors),
            " / ".join(f"{count / 1e6:.1f}" for count in dram) if streams else "",
            " / ".join(f"{percent:.1f}" for percent in peak),
            " / ".join(limiters),
        ]
        print("| " + " | ".join(cells) + " |")
        agree &= all(pair[0] == pair[1] for pair in (instructions, sectors, limiters))
        agree &= abs(peak[0] - peak[1]) <= 5 and (not streams or abs(dram[0] / dram[1] - 1) <= 0.02)
    print(f"\nWall time: gpubench {our_seconds:.1f} s, ncu {their_seconds:.1f} s")
    return agree


def gate_on_instructions(program: str, folder: Path) -> None:
    spec = folder / "gate.toml"
    spec.write_text(f"""[[bench]]
name = "polynomial"
source = "{Path("tests/gpu/planted.cu").resolve()}"
kernel = "polynomial"
params = {{ steps = 1000 }}
grid = 1024
block = 256
args = ["out", "in", "steps"]
buffers.in = {{ type = "f32", count = "256Ki" }}
buffers.out = {{ type = "f32", count = "256Ki", role = "out" }}
rounds = 1
counters = []
gate = {{ time = false, "{INSTRUCTIONS}" = "0.1%" }}
""")
    timed([program, "baseline", "update", str(spec)])

    def report(label: str, count: int, *flags: str) -> None:
        runs = [timed([program, "run", str(spec), "--ci", *flags], (0, 1, 4)) for _ in range(count)]
        print(f"Instruction gate, {label}: exits {dict(Counter(code for code, _, _ in runs))}")

    report("unchanged", 10)
    report("0.5% more", 2, "--set", "steps=1005")
    with neighbour(program, folder, 120):
        report("unchanged, beside a neighbour", 10)
        report("0.5% more, beside a neighbour", 1, "--set", "steps=1005")


def main() -> None:
    parser = argparse.ArgumentParser(prog="ci/benchmark-ncu", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--no-gate", action="store_true", help="leave out the instruction gate")
    options = parser.parse_args()
    agree = compare(options.program)
    if not options.no_gate:
        with tempfile.TemporaryDirectory() as name:
            gate_on_instructions(options.program, Path(name))
    if not agree:
        sys.exit("the two disagree")


if __name__ == "__main__":
    main()
