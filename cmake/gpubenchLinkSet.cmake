# Tells gpubench what some targets give to a program that links them, by making such a program.
# CMake works out its link line, and gpubenchRecordLink.cmake keeps that in place of linking.
function(gpubench_add_link_set name specs)
  set(folder ${CMAKE_BINARY_DIR}/gpubench-links)
  set(target gpubench-link-${name})
  if(TARGET ${target})
    return()
  endif()

  set(language CXX)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    set(language CUDA)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.cu)
  endif()
  file(CONFIGURE OUTPUT ${source} CONTENT "int main() {}\n")
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES
    RULE_LAUNCH_LINK "\"${CMAKE_COMMAND}\" -P \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpubenchRecordLink.cmake\" --"
    LINKER_LANGUAGE ${language} CUDA_SEPARABLE_COMPILATION OFF CUDA_RESOLVE_DEVICE_SYMBOLS OFF
    EXPORT_COMPILE_COMMANDS OFF SUFFIX .txt RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  # A spec may compile one of a target's own sources, which needs its private settings too.
  set(includes "")
  set(defines "")
  foreach(each IN ITEMS ${target} ${ARGN})
    string(APPEND includes "$<TARGET_PROPERTY:${each},INCLUDE_DIRECTORIES>;")
    string(APPEND defines "$<TARGET_PROPERTY:${each},COMPILE_DEFINITIONS>;")
  endforeach()
  set(paths)
  foreach(spec IN LISTS specs)
    cmake_path(ABSOLUTE_PATH spec NORMALIZE)
    list(APPEND paths "${spec}")
  endforeach()
  file(GENERATE OUTPUT ${folder}/${name}.$<CONFIG>.$<COMPILE_LANGUAGE> CONTENT "\
target=${target}
link_line=$<TARGET_FILE:${target}>
specs=${paths}
includes=${includes}
defines=${defines}
features=$<TARGET_PROPERTY:${target},COMPILE_FEATURES>;cxx_std_${CMAKE_CXX_STANDARD};cuda_std_${CMAKE_CUDA_STANDARD}
" TARGET ${target})
endfunction()
