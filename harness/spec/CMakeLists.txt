gpubench_module(spec SOURCES
  axes.cpp bench.cpp buffers.cpp builtin.cpp command.cpp counters.cpp evaluate.cpp gates.cpp load.cpp
  overrides.cpp parse.cpp program.cpp schema.cpp scope.cpp search.cpp units.cpp verify.cpp workload.cpp
  APART document.cpp number.cpp
  USES core diagnose catalog LIBRARIES boost toml)
