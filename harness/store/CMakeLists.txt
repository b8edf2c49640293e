gpubench_module(store SOURCES baseline_store.cpp protocol.cpp results_file.cpp
  USES core LIBRARIES json)
