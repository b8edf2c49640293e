# Each is a folder here, which defines `spec::Kinds NAME_kinds()`.
set(kinds builtin code command python programs)

set(sources)
set(declarations)
set(calls)
foreach(kind IN LISTS kinds)
  file(GLOB own CONFIGURE_DEPENDS ${kind}/*.cpp)
  list(APPEND sources ${own})
  string(APPEND declarations "spec::Kinds ${kind}_kinds();\n")
  string(APPEND calls "append(all, ${kind}_kinds()); ")
endforeach()
file(CONFIGURE OUTPUT kinds.inc @ONLY CONTENT "@declarations@spec::Kinds all_kinds() { spec::Kinds all; @calls@return all; }\n")

gpubench_module(kinds UNIT launch SOURCES kind.cpp registry.cpp ${sources} USES model stats store process diagnose spec compile workload tracer catalog)
target_include_directories(gpubench_launch_unit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
