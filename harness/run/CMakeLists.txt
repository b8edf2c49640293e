gpubench_module(run SOURCES baselines.cpp check.cpp counters.cpp exec.cpp rounds.cpp session.cpp
  survey.cpp track.cpp workers.cpp
  USES core stats store process spec compile judge)
