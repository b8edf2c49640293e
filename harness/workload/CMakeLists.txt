gpubench_module(workload UNIT launch SOURCES build.cpp events.cpp leftovers.cpp USES model store process compile)
