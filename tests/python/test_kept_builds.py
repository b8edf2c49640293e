"""Old code that a kept CMake build folder holds is refused."""

import pytest

from cmake_project import paired


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_library_that_the_build_no_longer_makes_is_refused(project, generator):
    def check_after(target, link, code):
        start = "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
        project.write("CMakeLists.txt", start + target)
        project.make("-G", generator)
        keys = f"setup = 'void tool();'\ncall = 'tool()'\n{link}"
        project.write("t.toml", f"[[bench]]\nname = 'b'\n{keys}\n")
        done = project.gpubench("check", "t.toml", code=code)
        assert code == 0 or "libtool.a, which is old code" in done.stderr

    by_path, by_name = "link = ['build/libtool.a']", "link = ['tool']\nflags = ['-Lbuild']"
    project.write("tool.cpp", "void tool() {}\n")
    project.write("deep/CMakeLists.txt", "add_library(tool ../tool.cpp)\n")
    check_after("add_library(tool tool.cpp)", by_path, 0)
    check_after("add_library(better tool.cpp)", by_name, 2)
    check_after("add_subdirectory(deep)", by_path, 2)
    project.call("cp", "build/deep/libtool.a", "build")
    check_after("add_subdirectory(deep)", by_path, 0)
    check_after("add_library(tool SHARED tool.cpp)", by_path, 2)
    kept_name = "add_library(t tool.cpp)\nset_target_properties(t PROPERTIES OUTPUT_NAME tool)"
    check_after(kept_name, by_path, 0)


def test_so_is_one_whose_output_name_has_changed(project):
    named = "set_target_properties(clock PROPERTIES OUTPUT_NAME tick)\nenable_t"
    project.edit("CMakeLists.txt", "enable_t", named)
    project.spec("setup = 'void spin(int);'\ncall = 'spin(1)'\nlink = ['build/libtick.a']")
    project.make("-G", "Ninja")
    project.gpubench("check", "s.toml")
    project.edit("CMakeLists.txt", "tick", "tock")
    project.make()
    assert "libtick.a, which is old code" in project.gpubench("check", "s.toml", code=2).stderr


def test_so_is_one_that_has_been_linked_again_elsewhere_with_nothing_compiled(project):
    project.write("main.cpp", "int wait_a_while();\nint main() { return wait_a_while(); }\n")
    tool = "add_executable(tool main.cpp)\ntarget_link_libraries(tool waits -no-pie)\nenable_t"
    project.edit("CMakeLists.txt", "enable_t", tool)
    project.spec("gbench = ['build/tool']")
    project.make("-G", "Unix Makefiles")
    project.make("-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=bin")
    project.gpubench("check", "s.toml")
    project.edit("waits.cpp", ": 20", ": 100")
    project.make()
    assert "build/tool, which is old code" in project.gpubench("check", "s.toml", code=2).stderr


def test_a_copy_that_is_made_before_the_program_is_stripped_is_no_leftover(project):
    project.write("main.cpp", "int main() {}\n")
    project.edit("CMakeLists.txt", "enable_t", """
        add_executable(tool main.cpp)
        add_custom_command(TARGET tool POST_BUILD COMMAND mkdir -p debug COMMAND cp tool debug
          COMMAND sleep 0.1 COMMAND strip tool)
        enable_t""")
    project.spec("gbench = ['build/debug/tool']")
    project.make("-G", "Unix Makefiles")
    assert "old code" not in project.gpubench("check", "s.toml").stderr


def test_nor_is_one_that_is_only_made_if_it_would_differ(project):
    project.write("main.cpp", "int main() {}\n")
    project.edit("CMakeLists.txt", "enable_t", """
        add_executable(tool main.cpp)
        add_custom_command(TARGET tool POST_BUILD COMMAND mkdir -p bin
          COMMAND ${CMAKE_COMMAND} -E copy_if_different tool bin)
        enable_t""")
    project.spec("gbench = ['build/bin/tool']")
    project.make("-G", "Ninja")
    project.edit("main.cpp", "{}", "{}  // Nothing.")
    project.make()
    assert "old code" not in project.gpubench("check", "s.toml").stderr


@pytest.fixture
def programs(box):
    """Two benchmark programs with a header in common, of which only `other` is built by default."""
    box.defaults = "rounds = 1\ngate.time = false\n"
    box.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.22)
        project(p CXX)
        link_libraries(benchmark)
        add_executable(bench_own EXCLUDE_FROM_ALL bench.cpp)
        add_executable(bench_other bench.cpp)""")
    box.write("my work.hpp", "inline int work() { return 1; }\n")
    box.write("bench.cpp", """
        #include <benchmark/benchmark.h>
        #include "my work.hpp"
        void row(benchmark::State& state) { for (auto _ : state) benchmark::DoNotOptimize(work()); }
        BENCHMARK(row);
        BENCHMARK_MAIN();""")
    return box


def test_a_program_is_refused_once_make_has_nothing_left_to_compile(programs):
    programs.spec("gbench = ['build/bench_other']")
    programs.call("cmake", "-B", "build", "-G", "Unix Makefiles")
    programs.call("cmake", "--build", "build")
    programs.gpubench("check", "s.toml")
    programs.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)")
    programs.call("cmake", "--build", "build")
    assert "bench_other, which is old code" in programs.gpubench("run", "s.toml", code=2).stderr


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_program_that_the_build_has_passed_over_is_refused(programs, generator):
    programs.spec("gbench = ['build/bench_*']")
    programs.call("cmake", "-B", "build", "-G", generator)
    build = ["cmake", "--build", "build", "--target", "all"]
    programs.call(*build, "bench_own")
    programs.run()
    # A source is also newer when a build from elsewhere meets a fresh checkout.
    programs.edit("my work.hpp", "1", "5")
    programs.run()
    programs.call(*build)
    refusal = programs.gpubench("run", "s.toml", code=2).stderr
    assert "bench_own, which is old code: my work.hpp has changed" in refusal
    programs.run("--filter", "s/b/bench_other/*")
    programs.call(*build, "bench_own")
    programs.run()


def test_a_script_cannot_start_the_program_of_a_renamed_target(programs):
    programs.write("run.sh", '#!/bin/sh\nexec build/bench_other "$@"\n')
    (programs.folder / "run.sh").chmod(0o755)
    programs.spec("gbench = ['./run.sh']\nbuild = 'cmake -B build && cmake --build build'")
    programs.run()
    programs.edit("CMakeLists.txt", "bench_other", "renamed")
    refusal = programs.gpubench("run", "s.toml", code=2).stderr
    assert "bench_other, which is old code: the CMake build no longer makes it" in refusal


@pytest.mark.parametrize("was, now", [
    ('option(SLOW "Wait longer")', 'option(SLOW "Wait longer" True)'),
    ('set(SLOW 0 CACHE STRING "")', 'set(SLOW 5 CACHE STRING "")'),
])
def test_an_old_default_that_the_cache_has_kept_is_refused(project, was, now):
    def check(code):
        return project.gpubench("run", "s.toml", "--build-dir", "build", code=code)

    project.edit("CMakeLists.txt", 'option(SLOW "Wait longer" OFF)', was)
    project.make("-G", "Ninja")
    check(0)
    project.edit("CMakeLists.txt", was, now)
    project.make()
    assert "cmake -U SLOW build" in check(2).stderr
    assert "the default of SLOW" in paired(project, 2).stderr
    project.make("-U", "SLOW")
    check(0)
    project.make("-DSLOW=OFF")
    check(0)


@pytest.mark.parametrize("name, code", [
    ("USE_FASTEST_PATH", 2), ("DOCKING_GRID", 2), ("WAITS_BUILD_TESTS", 0), ("WITH_DOCS", 0),
])
def test_only_a_whole_word_makes_it_an_option_of_tests_or_documents(project, name, code):
    project.edit("CMakeLists.txt", "option(", f'option({name} "" ON)\noption(')
    project.make("-G", "Ninja")
    project.run("--build-dir", "build")
    project.edit("CMakeLists.txt", '"" ON', '"" OFF')
    project.make()
    project.gpubench("run", "s.toml", "--build-dir", "build", code=code)


def test_an_old_default_may_stay_if_a_script_gives_that_value(project):
    project.write("ci.sh", "cmake -B build -DSLOW=OFF\n")
    project.make("-G", "Ninja", "-DSLOW=OFF")
    project.run("--build-dir", "build")
    project.edit("CMakeLists.txt", "OFF", "ON")
    project.make("-DSLOW=OFF")
    project.run("--build-dir", "build")


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_source_that_its_target_no_longer_compiles_gives_no_pass(project, generator):
    project.spec("source = 'waits.cpp'\ncall = 'wait_a_while()'")
    project.make("-G", generator)
    project.update("--build-dir", "build")
    project.call("cp", "waits.cpp", "slower.cpp")
    project.edit("CMakeLists.txt", "waits.cpp", "slower.cpp")
    project.make()
    (case,) = project.run("--ci", "--build-dir", "build", code=4).values()
    assert "the project no longer compiles waits.cpp" in case["verdict"]["reason"]
