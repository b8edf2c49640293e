gpubench_module(model
  SOURCES architecture.cpp array_file.cpp case_id.cpp counter_sets.cpp element.cpp metrics.cpp
  USES util)
