gpubench_module(measure UNIT run
  SOURCES case_run.cpp case_settings.cpp counters.cpp derived_metrics.cpp discovery.cpp loop_lengths.cpp measurement.cpp
          ranking.cpp rounds.cpp suspects.cpp tracing.cpp unchanged.cpp workers.cpp
  USES model stats store process smi diagnose compile workload judge)
