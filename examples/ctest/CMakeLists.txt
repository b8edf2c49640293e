# A project that gates its own library with CTest. The spec expects the build in `build`.
cmake_minimum_required(VERSION 3.22)
project(scan LANGUAGES CXX)

add_library(scan SHARED scan.cpp)
target_compile_options(scan PRIVATE -O2)

enable_testing()
find_package(gpubench REQUIRED)
# Without `DEVICE host` the cases run on the GPU, and are skipped where there is none.
gpubench_discover_tests(scan.toml DEVICE host LABELS perf)
add_custom_target(baselines
  COMMAND gpubench::gpubench baseline update scan.toml --device host --isolate
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS scan)
