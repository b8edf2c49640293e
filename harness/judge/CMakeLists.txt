gpubench_module(judge SOURCES
  baseline_update.cpp calibration.cpp differences.cpp exit_code.cpp
  history.cpp judge.cpp merge.cpp metric_gates.cpp stopping.cpp time_verdict.cpp
  USES core stats diagnose)
