gpubench_module(spec SOURCES
  axes.cpp bench.cpp case_names.cpp counters.cpp evaluate.cpp gates.cpp link_sets.cpp load.cpp
  overrides.cpp parse.cpp schema.cpp scope.cpp search.cpp units.cpp kinds.cpp versus.cpp
  APART document.cpp number.cpp
  USES model diagnose LIBRARIES boost toml)
