# How each folder becomes a target.

function(gpubench_build_options target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUBENCH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      -Wnon-virtual-dtor -Wno-missing-field-initializers -fno-semantic-interposition>
    $<$<COMPILE_LANGUAGE:CUDA>:-arch=all-major -lineinfo -Xcompiler=-Wall,-Wextra>)
  if(GPUBENCH_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
endfunction()

# gpubench_module(NAME SOURCES file... [APART file...] [USES module...] [LIBRARIES library...])
# APART sources hold a heavy library, and stay out of the unity build.
# USES is the layering; LIBRARIES are third-party and stay private.
function(gpubench_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;APART;USES;LIBRARIES")
  list(TRANSFORM arg_USES PREPEND gpubench_)
  list(TRANSFORM arg_LIBRARIES PREPEND gpubench_use_)
  add_library(gpubench_${name} STATIC ${arg_SOURCES} ${arg_APART})
  set_source_files_properties(${arg_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(gpubench_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/harness ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpubench_${name} PUBLIC ${arg_USES} PRIVATE gpubench_use_fmt ${arg_LIBRARIES})
  gpubench_build_options(gpubench_${name})
endfunction()
