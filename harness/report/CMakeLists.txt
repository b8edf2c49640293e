gpubench_module(report
  SOURCES annotations.cpp baselines.cpp bisection.cpp calibration.cpp case_table.cpp check_table.cpp
          counter_table.cpp csv.cpp formats.cpp grid.cpp header.cpp history.cpp listing.cpp
          machine.cpp markdown.cpp openmetrics.cpp perfetto.cpp profile_text.cpp profile_words.cpp
          samples.cpp summary.cpp test_xml.cpp trackers.cpp wording.cpp
          html/cases.cpp html/charts.cpp html/history.cpp html/page.cpp html/profile.cpp
  USES model stats store diagnose judge
  LIBRARIES boost json)

file(READ html/style.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)
file(CONFIGURE OUTPUT style.inc CONTENT "R\"css(\n@style@)css\"" @ONLY)
target_include_directories(gpubench_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
