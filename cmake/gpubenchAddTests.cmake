# Read by ctest as it starts, with the variables that gpubench_discover_tests wrote.
cmake_policy(VERSION 3.22)

# With a resource file CTest hands out the GPUs, and a lock would leave all but one idle. It does
# not say whether it has one, except on its command line.
file(STRINGS /proc/self/cmdline gpubench_ctest_flags REGEX "^--resource-spec-file")
if(gpubench_device STREQUAL host)
  set(gpubench_resources RESOURCE_LOCK gpubench-host)
elseif((gpubench_ctest_flags OR gpubench_resource_file) AND NOT gpubench_device MATCHES "^([0-9]|GPU|MIG)")
  set(gpubench_resources RESOURCE_GROUPS gpus:1)
else()
  set(gpubench_resources RESOURCE_LOCK gpu)
endif()
if(gpubench_require_gpu AND NOT gpubench_device MATCHES "^([0-9]|GPU|MIG)" AND NOT gpubench_resources MATCHES GROUPS)
  # Unlike `auto`, an index never falls back to the host device.
  list(FIND gpubench_flags --device gpubench_has_device)
  if(gpubench_has_device EQUAL -1)
    list(APPEND gpubench_flags --device 0)
  endif()
endif()

function(gpubench_describe_test name labels)
  set_tests_properties("${name}" PROPERTIES
    WORKING_DIRECTORY "${gpubench_folder}" SKIP_RETURN_CODE 77 LABELS "${labels}"
    ${gpubench_resources} ${gpubench_properties})
endfunction()

function(gpubench_add_case id)
  string(REGEX REPLACE "/.*" "" suite "${id}")
  add_test("${gpubench_prefix}${id}" "${gpubench_program}" run ${gpubench_specs} ${gpubench_flags} --case "${id}" --report ctest)
  gpubench_describe_test("${gpubench_prefix}${id}" "${gpubench_labels};${suite}")
endfunction()

set(gpubench_list "${gpubench_program}" list ${gpubench_specs} ${gpubench_selection})
execute_process(COMMAND ${gpubench_list} --report ctest WORKING_DIRECTORY "${gpubench_folder}"
  OUTPUT_VARIABLE gpubench_cases RESULT_VARIABLE gpubench_status ERROR_QUIET)
list(JOIN gpubench_specs "," gpubench_name)
if(gpubench_status EQUAL 0)
  cmake_language(EVAL CODE "${gpubench_cases}")
  if(gpubench_flags MATCHES "(^|;)--against[;=]")
    set(gpubench_name "${gpubench_prefix}${gpubench_name}:missing")
    add_test("${gpubench_name}" "${gpubench_program}" run ${gpubench_specs} ${gpubench_flags} --only-missing)
    gpubench_describe_test("${gpubench_name}" "${gpubench_labels}")
  endif()
else()
  # A spec that does not load must not pass for one with no cases. This test shows its faults.
  add_test("${gpubench_prefix}${gpubench_name}" ${gpubench_list})
  set_tests_properties("${gpubench_prefix}${gpubench_name}" PROPERTIES WORKING_DIRECTORY "${gpubench_folder}" LABELS "${gpubench_labels}")
endif()
