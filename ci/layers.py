"""Checks that each folder of harness/ includes only itself and what its CMake target uses."""

import re
import sys
from pathlib import Path

# A worker shares nothing else with the program, so that the program never loads CUDA.
GPU_SIDE = {"worker", "driver", "counters", "cupti", "inject"}
SHARED = {"util", "model", "stats", "store"}


def folders_used(folder: Path) -> set[str]:
    text = (folder / "CMakeLists.txt").read_text()
    uses = " ".join(re.findall(r"USES ([a-z_\s]+)", text) + re.findall(r"gpubench_(\w+)", text))
    return {folder.name, *(word.split("_")[0] for word in uses.split())}


def main() -> None:
    folders = {path.parent.name: path.parent for path in Path("harness").glob("*/CMakeLists.txt")}
    uses = {name: folders_used(folder) & folders.keys() for name, folder in folders.items()}
    faults = []
    for name, folder in folders.items():
        allowed = uses[name] | ({"util"} if name == "util" else {"util", "model"})
        for used in uses[name] - {name}:
            if (name in GPU_SIDE) != (used in GPU_SIDE) and used not in SHARED:
                faults.append(f"{folder} uses {used}, across the line between program and worker")
        for file in folder.rglob("*.[ch]*"):
            for included in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE):
                if included in folders and included not in allowed:
                    faults.append(f"{file} includes from {included}, which {name} does not use")
    page = Path("docs/architecture.md").read_text().split("## ")[1]
    listed = re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)
    if sorted(listed) != sorted(folders):
        faults.append("the table in docs/architecture.md does not match the folders of harness/")
    for place, name in enumerate(listed):
        for used in uses.get(name, set()) - set(listed[: place + 1]):
            faults.append(f"{name} uses {used}, which docs/architecture.md lists below it")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
