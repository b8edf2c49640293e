gpubench_module(run SOURCES baselines.cpp stored_cases.cpp bisect.cpp catalogue.cpp check.cpp counters.cpp derived_metrics.cpp doctor.cpp exec.cpp injector.cpp measurement.cpp monitor.cpp
  old_tree.cpp origins.cpp pair_guard.cpp profile.cpp rounds.cpp session.cpp shards.cpp source_view.cpp
  survey.cpp track.cpp workers.cpp
  USES core stats store process smi diagnose spec compile judge)
