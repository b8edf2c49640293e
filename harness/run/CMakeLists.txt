gpubench_module(run SOURCES baselines.cpp catalogue.cpp check.cpp counters.cpp doctor.cpp exec.cpp measurement.cpp
  old_tree.cpp rounds.cpp session.cpp
  survey.cpp track.cpp workers.cpp
  USES core stats store process smi spec compile judge)
