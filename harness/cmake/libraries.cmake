# The system's libraries, used as headers only, so that the programs need just the C and C++ runtimes.

function(gpubench_header_library name header package)
  string(TOUPPER "GPUBENCH_${name}_INCLUDE" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "<${header}> was not found. On Debian or Ubuntu: apt-get install ${package}")
  endif()
  add_library(gpubench_use_${name} INTERFACE)
  target_include_directories(gpubench_use_${name} SYSTEM INTERFACE ${${folder}})
endfunction()

gpubench_header_library(boost boost/version.hpp libboost-dev)
gpubench_header_library(cli11 CLI/CLI.hpp libcli11-dev)
gpubench_header_library(fmt fmt/core.h libfmt-dev)
gpubench_header_library(json nlohmann/json.hpp nlohmann-json3-dev)
gpubench_header_library(toml toml++/toml.h libtomlplusplus-dev)

find_package(Threads REQUIRED)
