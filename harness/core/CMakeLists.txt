gpubench_module(core SOURCES
  array_file.cpp case_id.cpp cpp_text.cpp diagnostics.cpp element.cpp environment.cpp files.cpp metrics.cpp quantities.cpp
  text.cpp APART fmt_instance.cpp)
target_compile_definitions(gpubench_core PRIVATE GPUBENCH_VERSION="${PROJECT_VERSION}")
