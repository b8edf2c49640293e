gpubench_module(smi SOURCES amd.cpp host_load.cpp mps.cpp nvml.cpp recording.cpp sensors.cpp watcher.cpp xgmi.cpp USES model)
target_link_libraries(gpubench_smi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
