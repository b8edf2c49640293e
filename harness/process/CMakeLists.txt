gpubench_module(process SOURCES checkout.cpp command.cpp git.cpp interrupt.cpp lock.cpp programs.cpp
  APART child.cpp
  USES model LIBRARIES boost)
target_link_libraries(gpubench_process PRIVATE Threads::Threads)
