gpubench_module(judge UNIT run SOURCES
  accepts.cpp baseline_update.cpp calibration.cpp comparison.cpp cross_checks.cpp differences.cpp exit_code.cpp
  history.cpp imported_ids.cpp judge.cpp less_work.cpp merge.cpp metric_gates.cpp ranking.cpp siblings.cpp stopping.cpp
  time_verdict.cpp untimed.cpp
  USES model stats store diagnose)
