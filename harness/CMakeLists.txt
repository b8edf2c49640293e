# In the order of the layers: a folder uses only those before it.
set(folders util model stats store process smi diagnose spec compile workload tracer kinds judge
            measure pairing baseline profiling diffing commands report cli driver counters cupti worker inject)
# These run while work is timed, or hold the patterns and statistics.
set(hot_folders model stats worker inject cupti)
# These handle every byte of a file, and compile a quarter sooner with -Os. The others mostly wait for
# other processes, and compile in a further third less with -Og.
set(warm_folders util store)

set(release_flags "${CMAKE_CXX_FLAGS_RELEASE}")
foreach(folder IN LISTS folders)
  set(CMAKE_CXX_FLAGS_RELEASE "${release_flags}")
  if(folder IN_LIST warm_folders)
    string(REPLACE -O2 -Os CMAKE_CXX_FLAGS_RELEASE "${release_flags}")
  elseif(NOT folder IN_LIST hot_folders)
    string(REPLACE -O2 -Og CMAKE_CXX_FLAGS_RELEASE "${release_flags}")
  endif()
  add_subdirectory(${folder})
endforeach()
