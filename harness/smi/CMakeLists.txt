gpubench_module(smi SOURCES host_load.cpp mps.cpp nvml.cpp watcher.cpp USES core)
target_link_libraries(gpubench_smi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
