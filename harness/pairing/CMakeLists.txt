gpubench_module(pairing UNIT run
  SOURCES binary_names.cpp build_files.cpp build_inputs.cpp build_settings.cpp cmake_cache.cpp
          cmake_calls.cpp cmake_defaults.cpp cmake_files.cpp cmake_settings.cpp differences.cpp
          guarded_runner.cpp installed_packages.cpp kept_defaults.cpp
          make_flags.cpp old_tree.cpp origins.cpp other_build.cpp pair_guard.cpp pins.cpp
          assigned_pairs.cpp copied_sources.cpp product_ages.cpp shared_settings.cpp
          products.cpp python_sides.cpp removed_files.cpp set_sides.cpp setting_sources.cpp
          shared_objects.cpp tracked_sources.cpp used_products.cpp
  USES model store process spec compile workload measure)
