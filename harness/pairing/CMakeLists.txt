gpubench_module(pairing
  SOURCES old_tree.cpp origins.cpp pair_guard.cpp
  USES model process spec compile workload measure)
