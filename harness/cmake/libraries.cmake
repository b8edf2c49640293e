# The system's libraries, as headers or static, so that the programs need just the C and C++ runtimes.

function(gpubench_header_library name header package)
  string(TOUPPER "GPUBENCH_${name}_INCLUDE" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "<${header}> was not found. On Debian or Ubuntu: apt-get install ${package}")
  endif()
  add_library(gpubench_use_${name} INTERFACE)
  target_include_directories(gpubench_use_${name} SYSTEM INTERFACE ${${folder}})
endfunction()

function(gpubench_static_library name header package)
  gpubench_header_library(${name} ${header} ${package})
  string(TOUPPER "GPUBENCH_${name}_LIBRARY" file)
  find_library(${file} NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(gpubench_use_${name} INTERFACE ${${file}})
endfunction()

gpubench_header_library(boost boost/version.hpp libboost-dev)
gpubench_header_library(cli11 CLI/CLI.hpp libcli11-dev)
gpubench_header_library(fmt fmt/core.h libfmt-dev)
gpubench_header_library(json nlohmann/json.hpp nlohmann-json3-dev)
gpubench_header_library(toml toml++/toml.h libtomlplusplus-dev)
gpubench_static_library(lz4 lz4.h liblz4-dev)
gpubench_static_library(xxhash xxhash.h libxxhash-dev)
gpubench_static_library(zstd zstd.h libzstd-dev)

find_package(Threads REQUIRED)
