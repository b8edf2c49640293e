gpubench_module(report SOURCES
  baselines.cpp calibration.cpp case_table.cpp check_table.cpp counter_table.cpp csv.cpp formats.cpp
  grid.cpp header.cpp listing.cpp machine.cpp perfetto.cpp profile_text.cpp profile_words.cpp samples.cpp summary.cpp wording.cpp
  USES core stats store diagnose judge LIBRARIES json)
