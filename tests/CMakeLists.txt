gpubench_header_library(doctest doctest/doctest.h doctest-dev)

add_library(gpubench_test_support STATIC support/main.cpp support/sandbox.cpp)
target_include_directories(gpubench_test_support PUBLIC .)
target_link_libraries(gpubench_test_support PUBLIC
  gpubench_process gpubench_store gpubench_use_doctest gpubench_use_fmt)
target_compile_definitions(gpubench_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS
         GPUBENCH_SANITIZED=$<IF:$<BOOL:${GPUBENCH_SANITIZE}>,true,false>
  PRIVATE GPUBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(gpubench_test_support PUBLIC -O0
  # g++ 13 takes any function that returns a reference and has a temporary argument for a fault.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
gpubench_build_options(gpubench_test_support)

set(test_seconds 900)
if(GPUBENCH_SANITIZE)
  set(test_seconds 3600)
endif()

# A program of tests; each of its files is one CTest test, with the label given.
function(gpubench_tests label)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;USES")
  set(target gpubench-${label}-tests)
  list(TRANSFORM arg_USES PREPEND gpubench_)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE gpubench_test_support ${arg_USES})
  add_dependencies(${target} gpubench)
  gpubench_build_options(${target})
  foreach(file IN LISTS arg_FILES)
    target_sources(${target} PRIVATE ${label}/${file}.cpp)
    add_test(NAME ${label}/${file} COMMAND ${target} --source-file=*/${file}.cpp)
    set_tests_properties(${label}/${file} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT ${test_seconds}
      FAIL_REGULAR_EXPRESSION "test cases: +0 ")
    if(label STREQUAL gpu)
      set_tests_properties(${label}/${file} PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endfunction()

gpubench_tests(unit USES kinds commands report worker
  FILES arena audit causes comparisons cpp_names cross_checks diagnosis evidence expressions histories
        judging kinds less_work limits link_faults measuring other_cards patterns places properties ranking
        replay_loop reports results_files rounds simulation specs spec_errors text timing_loop traces)
gpubench_tests(host USES smi
  FILES baselines builds calls commands compatibility faults fleet machine manual merging missing ordinary_files outputs
        overrides pair_files pair_sides paired renames repeats shared_objects survival verification)
add_library(vendor-libraries MODULE support/vendor_libraries.cpp)
gpubench_build_options(vendor-libraries)
add_dependencies(gpubench-host-tests vendor-libraries)
target_link_libraries(gpubench-host-tests PRIVATE gpubench_use_json)
gpubench_tests(gpu FILES calls commands counters diagnosis examples kernels obstacles pitfalls repeats runner timing)
if(GPUBENCH_HAS_CUDA)
  gpubench_tests(toolkit USES kinds profiling FILES architectures check init lines projects signatures)
endif()
if(GPUBENCH_HAS_CUPTI)
  gpubench_tests(cupti USES cupti diagnose FILES passes records)
endif()

# The makers' headers, against our own declarations. The build needs neither of them.
find_path(GPUBENCH_NVML_INCLUDE nvml.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
find_path(GPUBENCH_ROCM_INCLUDE rocm_smi/rocm_smi.h PATHS /opt/rocm/include)
set(vendors)
foreach(vendor NVML ROCM)
  if(GPUBENCH_${vendor}_INCLUDE)
    list(APPEND vendors ${vendor})
    list(APPEND vendor_headers ${GPUBENCH_${vendor}_INCLUDE})
  endif()
endforeach()
if(vendors)
  list(TRANSFORM vendors TOLOWER)
  gpubench_tests(vendor FILES ${vendors})
  target_include_directories(gpubench-vendor-tests SYSTEM PRIVATE ${vendor_headers})
endif()

# These read gpubench's output with other people's parsers, which the system's Python has.
foreach(file browser formats packages workflows)
  add_test(NAME interop/${file} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/interop/${file}.py)
  set_tests_properties(interop/${file} PROPERTIES LABELS interop SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT GPUBENCH_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# These drive workloads with the real pytest, NumPy and Google Benchmark. An interpreter cannot load a
# sanitized library.
if(NOT GPUBENCH_SANITIZE)
  set(files cache cmake cmake_settings functions kept_builds make_flags old_copies old_products
            only_changed other_build pairs pins programs pytest rank scripts setting_sources versus wheel)
  if(GPUBENCH_HAS_CUDA)
    list(APPEND files diff libraries)
  endif()
  foreach(file IN LISTS files)
    add_test(NAME python/${file}
      COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${file}.py)
    set_tests_properties(python/${file} PROPERTIES LABELS python TIMEOUT 900 ENVIRONMENT GPUBENCH_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
  # It runs the build tool.
  set_tests_properties(python/wheel PROPERTIES RUN_SERIAL ON)
endif()

if(GPUBENCH_SANITIZE)
  # Like a vendor's library, it carries no types for its callers to be checked against.
  target_compile_options(vendor-libraries PRIVATE -fno-sanitize=function)
  add_subdirectory(fuzz)
endif()
