gpubench_module(core
  SOURCES architecture.cpp array_file.cpp case_id.cpp counter_sets.cpp cpp_text.cpp diagnostics.cpp
          device_launches.cpp element.cpp elf.cpp environment.cpp files.cpp folder_search.cpp metrics.cpp quantities.cpp relocation.cpp secrets.cpp text.cpp
  APART fmt_instance.cpp)
target_compile_definitions(gpubench_core PRIVATE GPUBENCH_VERSION="${PROJECT_VERSION}")
# g++ 13 sees faults in fmt 9's own code that are not there.
set_source_files_properties(fmt_instance.cpp PROPERTIES COMPILE_OPTIONS -w)
