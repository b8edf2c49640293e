gpubench_module(report SOURCES
  baselines.cpp calibration.cpp case_table.cpp check_table.cpp counter_table.cpp formats.cpp
  grid.cpp header.cpp listing.cpp machine.cpp summary.cpp
  USES core stats store diagnose judge LIBRARIES json)
