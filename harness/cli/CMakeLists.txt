gpubench_module(cli SOURCES
  baseline_prune.cpp baseline_show.cpp baseline_update.cpp calibrate.cpp check.cpp compare.cpp console.cpp
  doctor.cpp exec.cpp init.cpp list.cpp metrics.cpp monitor.cpp options.cpp output.cpp profile.cpp run.cpp
  APART parse.cpp
  USES core store process spec compile judge run report LIBRARIES cli11)

add_executable(gpubench main.cpp)
target_link_libraries(gpubench PRIVATE gpubench_cli)
gpubench_build_options(gpubench)
