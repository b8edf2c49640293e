# In the order of the layers: a folder uses only those before it.
foreach(folder util model stats store process smi diagnose spec compile workload tracer kinds judge
               measure pairing baseline profiling commands report cli driver counters cupti worker inject)
  add_subdirectory(${folder})
endforeach()
