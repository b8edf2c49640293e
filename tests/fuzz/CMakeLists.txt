# libFuzzer targets; ci/fuzz builds and runs them.
foreach(name arrays events expressions results specs tool_output)
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE gpubench_report gpubench_kinds)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  gpubench_build_options(fuzz-${name})
endforeach()
