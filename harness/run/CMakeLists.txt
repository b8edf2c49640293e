gpubench_module(run SOURCES baselines.cpp counters.cpp rounds.cpp session.cpp track.cpp workers.cpp
  USES core stats store process spec judge)
