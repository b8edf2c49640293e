# In the order of the layers: a folder uses only those before it.
foreach(folder core stats store process smi diagnose spec compile judge run report cli worker cupti inject)
  add_subdirectory(${folder})
endforeach()
