gpubench_module(workload UNIT launch SOURCES build.cpp build_rules.cpp events.cpp leftovers.cpp
  USES model store process compile)
