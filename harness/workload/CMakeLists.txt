gpubench_module(workload SOURCES build.cpp USES model process compile)
