if(NOT GPUBENCH_HAS_CUPTI)
  return()
endif()

add_library(gpubench-inject MODULE
  counter_probe.cpp cubins.cpp entry.cpp pc_probe.cpp picker.cpp recorder.cpp sass_probe.cpp)
target_link_libraries(gpubench-inject PRIVATE gpubench_cupti gpubench_counters gpubench_driver gpubench_store gpubench_use_fmt)
# The command may bring an older C++ runtime of its own, and must see none of our symbols.
target_link_options(gpubench-inject PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(gpubench-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/gpubench>)
gpubench_build_options(gpubench-inject)
add_dependencies(gpubench gpubench-inject)
