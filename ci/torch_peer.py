"""Prints the mean time of each kernel of a script, as torch.profiler sees it: SCRIPT ARGUMENT..."""

import json
import runpy
import sys

import torch

sys.argv = sys.argv[1:]
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
    runpy.run_path(sys.argv[0], run_name="__main__")
print(json.dumps({event.key: 1000 * event.device_time for event in profiler.key_averages()}))
