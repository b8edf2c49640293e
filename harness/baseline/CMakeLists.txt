gpubench_module(baseline UNIT run
  SOURCES baselines.cpp earlier_runs.cpp renames.cpp shards.cpp stored_cases.cpp submodules.cpp
  USES model stats store process spec compile workload judge)
