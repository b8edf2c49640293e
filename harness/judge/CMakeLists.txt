gpubench_module(judge SOURCES
  baseline_update.cpp calibration.cpp differences.cpp exit_code.cpp
  judge.cpp metric_gates.cpp stopping.cpp time_verdict.cpp
  USES core stats diagnose)
