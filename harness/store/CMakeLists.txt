gpubench_module(store SOURCES baseline_store.cpp compile_commands.cpp protocol.cpp results_file.cpp trace_file.cpp
  USES core LIBRARIES json)
