gpubench_module(spec SOURCES
  axes.cpp bench.cpp counters.cpp diagnostics.cpp evaluate.cpp gates.cpp load.cpp
  parse.cpp schema.cpp scope.cpp units.cpp workload.cpp
  APART document.cpp number.cpp
  USES core catalog LIBRARIES boost toml)
