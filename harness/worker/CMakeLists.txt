gpubench_module(worker UNIT worker SOURCES
  arena.cpp audit.cpp buffers.cpp busy_times.cpp comparison.cpp device.cpp instance.cpp left_behind.cpp
  library.cpp output_samples.cpp plain_loop.cpp process_state.cpp runnable.cpp shared_passes.cpp steps.cpp
  tasks.cpp timing_loop.cpp tolerance.cpp tracing.cpp verification.cpp
  USES model stats counters)
target_link_libraries(gpubench_worker_unit PRIVATE ${CMAKE_DL_LIBS})
gpubench_module(worker_host UNIT worker SOURCES host/host_device.cpp USES worker host_kernels)

if(GPUBENCH_HAS_CUDA)
  gpubench_module(worker_cuda SOURCES
    cuda/context_state.cpp cuda/cuda_device.cpp cuda/identify.cpp cuda/module.cpp cuda/resources.cpp
    cuda/support_kernels.cu cuda/timers.cpp
    USES worker cuda_kernels cuda_headers driver cupti)
else()
  gpubench_module(worker_cuda SOURCES cuda/no_cuda.cpp USES worker)
endif()

add_executable(gpubench-worker main.cpp serve.cpp)
target_link_libraries(gpubench-worker PRIVATE
  gpubench_worker_host gpubench_worker_cuda gpubench_cupti gpubench_store gpubench_use_fmt)
set_target_properties(gpubench-worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/gpubench>)
gpubench_build_options(gpubench-worker)
add_dependencies(gpubench gpubench-worker)

# The same worker, for an interpreter or a program of the user's code to load. It may find an older
# C++ runtime there.
add_library(gpubench-python MODULE guest.cpp serve.cpp
  python/arrays.cpp python/in_process.cpp python/interface.cpp python/interpreter.cpp python/operation.cpp python/tasks.cpp)
target_link_libraries(gpubench-python PRIVATE
  gpubench_worker_host gpubench_worker_cuda gpubench_cupti gpubench_store gpubench_use_fmt)
target_link_options(gpubench-python PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/python/exports.map LINKER:-z,nodelete)
set_target_properties(gpubench-python PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/gpubench>)
gpubench_build_options(gpubench-python)
add_dependencies(gpubench gpubench-python)

file(GLOB_RECURSE package RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/*.py)
foreach(file IN LISTS package)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/lib/gpubench/${file} COPYONLY)
endforeach()
