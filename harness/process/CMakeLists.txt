gpubench_module(process SOURCES command.cpp git.cpp interrupt.cpp APART child.cpp
  USES core LIBRARIES boost)
target_link_libraries(gpubench_process PRIVATE Threads::Threads)
