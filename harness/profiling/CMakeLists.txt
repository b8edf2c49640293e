gpubench_module(profiling UNIT run
  SOURCES case_process.cpp gathered.cpp profile.cpp source_view.cpp suspect_lines.cpp
  USES model store process smi diagnose spec compile workload tracer judge measure)
