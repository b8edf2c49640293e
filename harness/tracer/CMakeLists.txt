gpubench_module(tracer
  SOURCES injector.cpp
  USES model store process diagnose compile)
