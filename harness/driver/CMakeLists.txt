if(GPUBENCH_HAS_CUDA)
  gpubench_module(driver SOURCES driver.cpp USES util cuda_headers)
  target_link_libraries(gpubench_driver PRIVATE ${CMAKE_DL_LIBS})
endif()
