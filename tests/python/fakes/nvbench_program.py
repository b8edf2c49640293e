#!/usr/bin/python3
"""Stands in for an NVBench program: chooses states as NVBench does, and replays recorded output.

KNOBS names a JSON file. Its `slow` and `fault` apply to one state, and `memory` to all. `target`
chooses another state to be slow, and its first `unsettled` launches take 13% longer.
"""

import argparse
import json
import os
import sys
from pathlib import Path

RECORDED = Path(__file__).resolve().parents[2] / "recorded/nvbench"
KNOBS = json.loads(Path(os.environ["KNOBS"]).read_text())
TARGET = "Device=0 T{ct}=F64 Elements{io}=2^20"
FLAGS = ["--min-samples", "--timeout", "--min-time", "--max-noise"]
if not KNOBS.get("old"):
    FLAGS += ["--stopping-criterion", "--target-samples", "--cold-warmup-runs"]


class Choose(argparse.Action):
    def __call__(self, parser, namespace, value, flag=None):
        if flag == "-b":
            namespace.runs.append((value, list(namespace.common)))
        else:
            (namespace.runs[-1][1] if namespace.runs else namespace.common).append(value)


def is_chosen(state, axes):
    wanted = {}
    for axis in axes:
        name, values = axis.split("=")
        values = values.strip("[]").split(",")
        if name.endswith("[pow2]"):
            name, values = name[:-6], [str(2 ** int(value)) for value in values]
        wanted[name] = values
    own = {axis["name"]: axis["value"] for axis in state["axis_values"] or []}
    return all(own[name] in values for name, values in wanted.items())


def scale(state, factor, *tags):
    for summary in state["summaries"] or []:
        if summary["tag"] in tags:
            value = summary["data"][-1]
            value["value"] = str(type(json.loads(value["value"]))(float(value["value"]) * factor))


def main():
    parser = argparse.ArgumentParser()
    for flag in ["--json", "--md", *FLAGS]:
        parser.add_argument(flag)
    for flag in ["-q", "--list", "--run-once" if KNOBS.get("old") else "--profile"]:
        parser.add_argument(flag, action="store_true")
    parser.add_argument("-b", action=Choose)
    parser.add_argument("-a", action=Choose)
    options = parser.parse_args(namespace=argparse.Namespace(runs=[], common=[]))
    if options.list:
        return print((RECORDED / "list.txt").read_text())
    with open(os.environ["KNOBS"] + ".log", "a") as calls:
        print(*sys.argv[1:], file=calls)
    results = json.loads((RECORDED / "results.json").read_text())
    results["meta"]["argv"] = sys.argv
    recorded, results["benchmarks"] = results["benchmarks"], []
    log = open(options.md or os.devnull, "w", buffering=1)
    is_broken = False
    for word, axes in options.runs or [(each["name"], options.common) for each in recorded]:
        benchmark = next(each for each in recorded if word in (each["name"], str(each["index"])))
        states = json.loads(json.dumps([s for s in benchmark["states"] if is_chosen(s, axes)]))
        for state in states:
            print(f"Run:  [1/9] {benchmark['name']} [{state['name']}]", file=log)
            fault = KNOBS.get("fault") if state["name"] == TARGET else None
            if fault == "crash":
                os.abort()
            is_broken = is_broken or fault == "cuda"
            if is_broken:
                state.update(is_skipped=True, skip_reason="Unexpected error: illegal address")
                print("Fail:", state["skip_reason"], file=log)
            if state["name"] == KNOBS.get("target", TARGET):
                scale(state, KNOBS.get("slow", 1), "nv/cold/time/gpu/mean")
                late = KNOBS.get("unsettled", 0) - int(vars(options).get("cold_warmup_runs") or 1)
                scale(state, 1 + 0.13 * min(max(late, 0), 10) / 10, "nv/cold/time/gpu/mean")
            if fault == "throttle":
                scale(state, 0, "nv/cold/sample_size", "nv/cold/time/gpu/mean")
            scale(state, KNOBS.get("memory", 1), "peak_memory_usage")
        results["benchmarks"].append(benchmark | {"states": states})
    if options.json:
        Path(options.json).write_text(json.dumps(results))


main()
