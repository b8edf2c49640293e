gpubench_module(compile SOURCES
  arguments.cpp build_faults.cpp cache.cpp cache_key.cpp code_identity.cpp compilers.cpp cubin.cpp
  declarations.cpp device_link.cpp digest.cpp fatbin.cpp host_link.cpp kernels.cpp layout.cpp
  library_source.cpp linked_code.cpp hidden_inputs.cpp host_inputs.cpp machine_code.cpp manifest.cpp
  option_words.cpp platform_files.cpp project_flags.cpp signature.cpp starter.cpp traced_code.cpp
  units.cpp
  USES model store process LIBRARIES lz4 xxhash zstd)
target_link_libraries(gpubench_compile PRIVATE Threads::Threads)
