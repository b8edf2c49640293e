# Each is a folder here, which defines `spec::WorkloadKind NAME_kind()`.
set(kinds builtin code command)

set(sources)
set(declarations)
set(calls)
foreach(kind IN LISTS kinds)
  file(GLOB own CONFIGURE_DEPENDS ${kind}/*.cpp)
  list(APPEND sources ${own})
  string(APPEND declarations "spec::WorkloadKind ${kind}_kind();\n")
  string(APPEND calls "${kind}_kind(), ")
endforeach()
file(CONFIGURE OUTPUT kinds.inc @ONLY CONTENT "@declarations@spec::Kinds all_kinds() { return {@calls@}; }\n")

gpubench_module(kinds SOURCES registry.cpp ${sources} USES model process diagnose spec compile workload tracer catalog)
target_include_directories(gpubench_kinds PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
