gpubench_module(counters
  SOURCES metric_search.cpp pass_plan.cpp replay_loop.cpp
  USES model stats)
