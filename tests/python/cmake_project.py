"""A small CMake project, whose library waits for 20 us, or for 100 with its option SLOW."""

PROJECT = """
    cmake_minimum_required(VERSION 3.22)
    project(waits LANGUAGES CXX)
    option(SLOW "Wait longer" OFF)
    add_library(clock STATIC clock.cpp)
    target_compile_options(clock PRIVATE -fno-pie)
    add_library(waits STATIC waits.cpp)
    target_link_libraries(waits PRIVATE clock)
    target_include_directories(waits PUBLIC "my include")
    target_compile_definitions(waits PUBLIC ANSWER=${ANSWER} PRIVATE SLOW=$<BOOL:${SLOW}>)
    enable_testing()
    find_package(gpubench REQUIRED)
    gpubench_discover_tests(s.toml LINK waits DEVICE host EXTRA_ARGS ${FLAGS})
"""
CLOCK = """
    #include <chrono>
    #include <iostream>
    void spin(int us) {
      if (us < 0) std::cout << "never";
      const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(us);
      while (std::chrono::steady_clock::now() < end) {}
    }
"""
CALL = "call = '''\n#include \"waits.hpp\"\nwait_a_while()'''\nreturns = 'ANSWER'\n"


def paired(box, code):
    return box.gpubench("run", "s.toml", "--build-dir", "build", "--against", "HEAD", code=code)
