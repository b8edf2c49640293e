gpubench_module(cli UNIT run
  SOURCES baseline_prune.cpp baseline_show.cpp baseline_update.cpp bisect.cpp calibrate.cpp check.cpp
          compare.cpp console.cpp diff.cpp doctor.cpp earlier_files.cpp exec.cpp history.cpp init.cpp list.cpp metrics.cpp
          monitor.cpp flags.cpp output.cpp profile.cpp rank.cpp report.cpp run.cpp
  USES model store process spec compile kinds judge measure baseline profiling diffing commands report)
gpubench_module(grammar
  SOURCES grammar/commands.cpp grammar/dispatch.cpp grammar/flags.cpp grammar/generate.cpp
  USES cli
  LIBRARIES cli11)

add_executable(gpubench main.cpp)
add_executable(gpubench::gpubench ALIAS gpubench)
target_link_libraries(gpubench PRIVATE gpubench_grammar)
gpubench_build_options(gpubench)
