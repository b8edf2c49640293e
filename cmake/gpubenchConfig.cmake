# Gives the program as gpubench::gpubench, and the function gpubench_discover_tests.
include(${CMAKE_CURRENT_LIST_DIR}/gpubenchTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpubenchDiscoverTests.cmake)
