"""A CMake project's targets and build folder, on the host device."""

import json
import os

import pytest

from conftest import Box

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


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("installed"))
    box.call("cmake", "--install", box.build, "--prefix", box.folder)
    return box.folder


@pytest.fixture
def project(box, prefix):
    box.defaults = "chunk = 1\nsamples = 41\ngate.time = '50%'\n"
    box.write("CMakeLists.txt", PROJECT)
    box.write("clock.cpp", CLOCK)
    box.write("my include/waits.hpp", "int wait_a_while();\n")
    box.write(
        "waits.cpp",
        "void spin(int);\nint wait_a_while() { spin(SLOW ? 100 : 20); return ANSWER; }\n",
    )
    box.spec(CALL)
    box.commit()
    box.write(".git/info/exclude", "build\n")

    def make(*flags):
        box.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DANSWER=42", *flags)
        box.call("cmake", "--build", "build")

    box.make = make
    return box


def paired(box, code):
    return box.gpubench("run", "s.toml", "--build-dir", "build", "--against", "HEAD", code=code)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_ctest_links_static_libraries_and_pairs_with_their_own_build(project, generator):
    project.make("-G", generator, "-DFLAGS=--ci;--against;HEAD")
    ctest = ["ctest", "--test-dir", "build", "-C", "Debug", "--output-on-failure"]
    assert "s/b" in project.call(*ctest).stdout
    project.edit("waits.cpp", ": 20", ": 100")
    project.make()
    assert "regressed" in project.call(*ctest, code=8).stdout


def test_the_other_revisions_build_is_used_again(project):
    log = project.folder / ".cache/compiled"
    project.write(".cache/launch", f'#!/bin/sh\necho "$@" >> {log}\nexec "$@"\n')
    (project.folder / ".cache/launch").chmod(0o755)
    project.make("-G", "Ninja", f"-DCMAKE_CXX_COMPILER_LAUNCHER={log.with_name('launch')}")
    log.unlink()
    paired(project, 0)
    assert "waits.cpp" in log.read_text()
    log.unlink()
    assert "compiling" not in paired(project, 0).stderr and not log.exists()
    project.edit("waits.cpp", ": 20", ": 100")
    project.commit()
    project.make()
    paired(project, 0)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_but_not_after_a_package_has_replaced_a_header(project, generator, tmp_path_factory):
    header = tmp_path_factory.mktemp("package") / "wait.h"
    header.write_text("#define WAIT 100\n")
    project.edit("waits.cpp", "void spin", f'#include "{header}"\nvoid spin')
    project.edit("waits.cpp", ": 20", ": WAIT")
    project.commit()
    project.make("-G", generator)
    paired(project, 0)
    header.write_text("#define WAIT 20\n")
    os.utime(header, (1e9, 1e9))
    project.edit("waits.cpp", ": WAIT", ": 5 * WAIT")
    project.make()
    paired(project, 1)


def test_a_changed_default_is_no_setting_to_copy(project):
    project.edit("CMakeLists.txt", "OFF", "ON")
    project.make("-G", "Ninja")
    assert "regressed" in paired(project, 1).stdout


def test_nor_is_a_default_that_the_project_works_out(project):
    project.edit("CMakeLists.txt", 'option(SLOW "Wait longer" OFF)', """set(usual OFF)
        option(TUNED "" OFF)
        if(TUNED)
          option(SLOW "" ${usual})
        endif()
        file(WRITE ${CMAKE_SOURCE_DIR}/.cache-note ${TUNED})""")
    project.commit()
    project.edit("CMakeLists.txt", "usual OFF", "usual ON")
    project.make("-G", "Ninja", "-DTUNED=ON")
    written = (project.folder / ".cache-note").stat().st_mtime_ns
    assert "regressed" in paired(project, 1).stdout
    assert (project.folder / ".cache-note").stat().st_mtime_ns == written


@pytest.mark.parametrize("condition, setting", [
    ("CMAKE_BUILD_TYPE STREQUAL Release", "-DCMAKE_BUILD_TYPE=Release"), ("TUNED", "-DTUNED=ON"),
])
def test_nor_is_one_that_follows_from_a_setting(project, condition, setting):
    project.edit("CMakeLists.txt", 'option(SLOW "Wait longer" OFF)', f"""option(TUNED "" OFF)
        if({condition})
          set(usual OFF)
        endif()
        option(SLOW "" ${{usual}})""")
    project.commit()
    project.edit("CMakeLists.txt", "usual OFF", "usual ON")
    project.make("-G", "Ninja", setting)
    assert "regressed" in paired(project, 1).stdout


@pytest.mark.parametrize("reads, text", [
    ("include(${CMAKE_SOURCE_DIR}/Usual.txt)", "set(usual OFF)"),
    ('file(STRINGS "Usual.txt" usual)', "OFF"),
])
def test_nor_is_one_from_a_file_that_the_project_reads(project, reads, text):
    project.write("Usual.txt", text)
    option = 'option(SLOW "Wait longer" OFF)'
    project.edit("CMakeLists.txt", option, reads + '\noption(SLOW "" ${usual})')
    project.commit()
    project.edit("Usual.txt", "OFF", "ON")
    project.make("-G", "Ninja")
    assert "regressed" in paired(project, 1).stdout


def test_nor_is_one_from_above_the_projects_folder(box):
    box.write("cmake/options.cmake", 'option(SLOW "" OFF)')
    box.write("cpp/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.22)
        project(waits LANGUAGES CXX)
        include(../cmake/options.cmake)
        add_library(clock clock.cpp)
        target_compile_definitions(clock PRIVATE US=$<IF:$<BOOL:${SLOW}>,100,20>)""")
    box.write("cpp/clock.cpp", CLOCK + "void nap() { spin(US); }")
    box.write("nap.hpp", "void nap();")
    box.spec("source = 'nap.hpp'\ncall = 'nap()'\nlink = ['{build}/libclock.a']")
    box.commit()
    box.edit("cmake/options.cmake", "OFF", "ON")
    box.call("cmake", "-S", "cpp", "-B", "build", "-G", "Ninja")
    box.call("cmake", "--build", "build")
    assert "regressed" in paired(box, 1).stdout


@pytest.mark.parametrize("was, now", [
    ({"cacheVariables": {"SLOW": "OFF"}}, {"cacheVariables": {"SLOW": "ON"}}),
    ({"inherits": ["off", "on"]}, {"inherits": "on"}),
    ({"environment": {"S": "OFF"}, "cacheVariables": {"SLOW": "$env{S}"}},
     {"environment": {"S": "ON"}, "cacheVariables": {"SLOW": "$env{S}"}}),
    ({"environment": {"CXXFLAGS": "-O3"}}, {"environment": {"CXXFLAGS": "-g"}}),
])
def test_a_changed_preset_is_refused_whatever_the_others_say(project, was, now):
    def write(preset):
        others = [{"name": v, "cacheVariables": {"SLOW": v.upper()}} for v in ("on", "off")]
        presets = [{"name": "ci", **preset}, *others]
        project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))

    write(was)
    project.commit()
    write(now)
    project.make("-G", "Ninja", "--preset", "ci")
    name = "CMAKE_CXX_FLAGS" if "CXXFLAGS" in str(now) else "SLOW"
    assert f"CMakePresets.json sets {name}" in paired(project, 2).stderr


def write_preset(project, **variables):
    presets = [{"name": "ci", "cacheVariables": variables}]
    project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))


@pytest.mark.parametrize("name, value", [("SLOW", "OFF"), ("CMAKE_BUILD_TYPE", "Release")])
def test_so_is_one_that_has_lost_a_variable(project, name, value):
    project.edit("CMakeLists.txt", "OFF", "ON")
    write_preset(project, **{name: value})
    project.commit()
    write_preset(project)
    project.make("-G", "Ninja", "--preset", "ci")
    assert f"CMakePresets.json sets {name}" in paired(project, 2).stderr


def test_a_preset_may_gain_what_cannot_change_the_baseline_revisions_code(project):
    write_preset(project)
    project.commit()
    project.edit("CMakeLists.txt", "option(", 'option(FRESH "" OFF)\noption(')
    write_preset(project, CMAKE_EXPORT_COMPILE_COMMANDS="ON", FRESH="ON")
    project.make("-G", "Ninja", "--preset", "ci")
    paired(project, 0)


def test_a_preset_that_did_not_make_the_build_may_change(project):
    write_preset(project, CMAKE_BUILD_TYPE="Debug", SLOW=False)
    project.commit()
    write_preset(project, CMAKE_BUILD_TYPE="Debug", SLOW={"type": "BOOL", "value": True})
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release")
    paired(project, 0)


RELEASE = "cmake -B build -DCMAKE_BUILD_TYPE=Release"
DEBUG = "cmake -B build -DCMAKE_BUILD_TYPE=Debug"


def test_a_changed_script_that_may_have_configured_the_build_is_refused(project):
    write_preset(project, SLOW="OFF")
    project.make("-G", "Ninja", "-DSLOW=ON", "-DCMAKE_CXX_FLAGS=-g -O0")
    for name, was, now in [
        ("SLOW", "cmake -B build -DSLOW=OFF", "cmake -B build -DSLOW:BOOL=1"),
        ("SLOW", "cmake -B build", "cmake -B build \\\n  -D SLOW=ON && c++ -DN=1 a.cpp"),
        ("SLOW", "cmake --preset ci", 'run: "cmake -B build -DSLOW=ON"'),
        ("SLOW", 'run(["cmake", "..", "-DSLOW=OFF"])', 'run(["cmake", "..", "-DSLOW=ON"])'),
        ("CMAKE_BUILD_TYPE", "cmake -B build\n  -DCMAKE_BUILD_TYPE=Release", "cmake -B build"),
        ("CMAKE_BUILD_TYPE", f"{RELEASE}\ncmake -B build", "cmake -B build\ncmake -B build"),
        ("CMAKE_CXX_FLAGS", 'CXXFLAGS="-g -O3" cmake ..', 'CXXFLAGS="-g -O0" cmake ..'),
        ("CMAKE_CXX_COMPILER", "CXX: /opt/old/c++\nrun: cmake ..", "CXX: c++\nrun: cmake .."),
    ]:
        project.write(".ci/old", was)
        project.commit()
        (project.folder / ".ci/old").unlink()
        project.write(".ci/new", now)
        assert f".ci/new sets {name} " in paired(project, 2).stderr
        (project.folder / ".ci/new").unlink()


def test_only_the_benchmarks_own_job_counts_if_it_accounts_for_the_cache(project):
    def write(**jobs):
        lines = (f"  {name}:\n    steps:\n    - run: {line}\n" for name, line in jobs.items())
        project.write("ci.yml", "jobs:\n" + "".join(lines))

    project.write("dev.sh", DEBUG)
    write(perf=RELEASE, tests=DEBUG)
    project.commit()
    write(perf=RELEASE, tests=RELEASE)
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release")
    paired(project, 0)
    project.make("-DCMAKE_BUILD_TYPE=Debug")
    for line in DEBUG, "./dev.sh":
        write(perf=line, tests=DEBUG)
        assert "sets CMAKE_BUILD_TYPE differently" in paired(project, 2).stderr


def test_other_changes_to_scripts_are_no_obstacle(project):
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS=-Wall")
    others = [
        (DEBUG, f"{DEBUG} -DSLOW=ON"),
        ("cmake -B asan -DSLOW=ON", "cmake -B asan"),
        ("cmake -B build -A x64 -DSLOW=ON", "cmake -B build -A x64"),
        ("cmake ../gtest -DCMAKE_CXX_STANDARD=14", "cmake ../gtest -DCMAKE_CXX_STANDARD=17"),
    ]
    for was, now in [
        ("\n".join(each for each, _ in others), "\n".join(each for _, each in others)),
        (f"{RELEASE}\n{DEBUG}\n# cmake -DSLOW=ON", RELEASE),
        (f"{RELEASE}\nRUN true", f"{RELEASE}\nRUN cd benchmark && {RELEASE}"),
        (RELEASE, f"{RELEASE} -DSLOW=OFF -DCMAKE_CXX_FLAGS=-Wall"),
    ]:
        project.write("jobs.yml", was)
        project.commit()
        project.write("jobs.yml", now)
        paired(project, 0)


def test_a_new_preset_that_did_not_make_the_build_is_no_obstacle(project):
    def write(*types):
        presets = [{"name": each, "cacheVariables": {"CMAKE_BUILD_TYPE": each}} for each in types]
        project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))

    write("Release")
    project.commit()
    write("Release", "Debug")
    project.make("-G", "Ninja", "--preset", "Release")
    paired(project, 0)
    project.make("--preset", "Debug")
    assert "CMakePresets.json sets CMAKE_BUILD_TYPE" in paired(project, 2).stderr


def test_a_changed_initial_cache_is_refused_unless_the_project_includes_it(project):
    project.write("ci.cmake", 'set(SLOW OFF CACHE BOOL "")\n')
    project.commit()
    project.edit("ci.cmake", "OFF", "ON")
    project.make("-G", "Ninja", "-C", "ci.cmake")
    assert "the settings of ci.cmake" in paired(project, 2).stderr
    project.edit("CMakeLists.txt", "option(", "include(ci.cmake)\noption(")
    project.make()
    assert "regressed" in paired(project, 1).stdout


def test_a_renamed_option_needs_both_names(project):
    project.edit("CMakeLists.txt", "OFF", "ON")
    project.commit()
    project.edit("CMakeLists.txt", "option(SLOW", "option(WAITS_SLOW")
    project.edit("CMakeLists.txt", "${SLOW}", "${WAITS_SLOW}")
    project.edit("waits.cpp", ": 20", ": 100")
    project.make("-G", "Ninja", "-DWAITS_SLOW=OFF")
    assert "with a value for SLOW too" in paired(project, 2).stderr
    project.make("-DSLOW=OFF")
    assert "regressed" in paired(project, 1).stdout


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


def test_but_not_if_a_script_gives_that_value(project):
    project.write("ci.sh", "cmake -B build -DSLOW=OFF\n")
    project.make("-G", "Ninja", "-DSLOW=OFF")
    project.run("--build-dir", "build")
    project.edit("CMakeLists.txt", "OFF", "ON")
    project.make("-DSLOW=OFF")
    project.run("--build-dir", "build")


def test_a_source_of_a_unity_build_gets_its_own_targets_flags(project):
    unity = "set_target_properties(waits PROPERTIES UNITY_BUILD ON)"
    project.edit("CMakeLists.txt", "enable_t", f"{unity}\nenable_t")
    project.make("-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    keys = "source = 'waits.cpp'\ncall = 'static_assert(ANSWER == 42)'\ncompile_commands = 'build'"
    project.write("t.toml", f"[[bench]]\nname = 'b'\n{keys}\n")
    project.gpubench("check", "t.toml")


def test_ctest_reports_a_case_that_only_the_baseline_revision_has(project):
    project.make("-G", "Ninja", "-DFLAGS=--ci;--against;HEAD")
    ctest = ["ctest", "--test-dir", "build", "-R", ":missing", "--no-tests=error", "-V"]
    assert ": case\n" not in project.call(*ctest).stdout
    project.write("s.toml", "[[bench]]\nname = 'other'\nkernel = 'builtin:empty'\n")
    assert "1 missing" in project.call(*ctest, code=8).stdout


def test_a_setting_is_copied_although_its_option_was_reworded(project):
    project.edit("CMakeLists.txt", "OFF", "ON")
    project.commit()
    project.edit("CMakeLists.txt", "Wait longer", "Wait for longer")
    project.edit("waits.cpp", ": 20", ": 100")
    project.make("-G", "Ninja", "-DSLOW=OFF")
    assert "regressed" in paired(project, 1).stdout


@pytest.mark.parametrize("setting, out", [
    ("CMAKE_BUILD_TYPE=Release", "lib"), ("FAST=ON", "build"),
])
def test_a_setting_that_only_the_current_build_folder_has_is_refused(box, setting, out):
    box.write("README", "Pass -D" + setting)
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
              f"set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${{CMAKE_SOURCE_DIR}}/{out})\n"
              'option(FAST "" OFF)\noption(WITH_TESTS "" OFF)\nadd_library(nap SHARED nap.cpp)')
    box.write("nap.cpp", CLOCK + "void nap() { spin(20); }")
    box.write("nap.hpp", "void nap();")
    box.spec(f"source = 'nap.hpp'\ncall = 'nap()'\nlink = ['{out}/libnap.so']\n"
             "build = 'cmake -B build -G Ninja && cmake --build build'")
    box.commit()
    box.edit("README", "Pass", "You may pass")
    box.edit("nap.cpp", "(20)", "(100)")
    box.call("cmake", "-B", "build", "-G", "Ninja", "-DWITH_TESTS=ON", "-DDROPPED:BOOL=OFF")
    box.gpubench("run", "s.toml", "--against", "HEAD", code=1)
    box.call("cmake", "-B", "build", "-D" + setting)
    done = box.gpubench("run", "s.toml", "--against", "HEAD", code=2)
    assert "build has {}='{}'".format(*setting.split("=")) in done.stderr


@pytest.mark.parametrize("build, why", [
    ("cmake -B build -G Ninja && cmake --build build", "copy of the current tree's build folder"),
    ("mkdir build && c++ -c -fPIC nap.cpp -o build/nap.o && ar r build/libnap.a build/nap.o",
     "older than that revision's nap.cpp"),
])
def test_a_build_that_was_copied_along_with_the_tree_is_refused(box, tmp_path_factory, build, why):
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
              "add_library(nap nap.cpp)")
    box.write("nap.cpp", CLOCK + "void nap() { spin(20); }")
    box.write("nap.hpp", "void nap();")
    box.spec("source = 'nap.hpp'\ncall = 'nap()'\nlink = ['build/libnap.a']")
    box.commit()
    box.edit("nap.cpp", "(20)", "(100)")
    box.call("sh", "-c", build)
    other = tmp_path_factory.mktemp("other") / "tree"
    box.call("cp", "-a", ".", other)
    box.call("git", "-C", other, "checkout", "nap.cpp")
    assert why in box.gpubench("run", "s.toml", "--against", other, code=2).stderr
    box.call("sh", "-c", f"cd {other} && rm -r build && {build}")
    box.gpubench("run", "s.toml", "--against", other, code=1)


def test_so_is_a_header_that_was_generated_before_the_copy(box, tmp_path_factory):
    box.write("nap.hpp.in", CLOCK + "inline void nap() { spin(20 * @UNIT@); }")
    box.spec("source = 'nap.hpp'\ncall = 'nap()'")
    box.commit()
    box.edit("nap.hpp.in", "(20", "(100")
    generate = "sed s/@UNIT@/1/ nap.hpp.in > nap.hpp"
    box.call("sh", "-c", generate + " && touch -d yesterday nap.hpp")
    other = tmp_path_factory.mktemp("other") / "tree"
    box.call("cp", "-a", ".", other)
    box.call("git", "-C", other, "checkout", "nap.hpp.in")
    assert "nap.hpp.in" in box.gpubench("run", "s.toml", "--against", other, code=2).stderr
    box.call("sh", "-c", f"cd {other} && {generate}")
    box.gpubench("run", "s.toml", "--against", other, code=1)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
@pytest.mark.parametrize("made", ["pause.h", "libpause.a"])
def test_a_setting_cannot_lead_the_other_build_to_the_current_code(project, generator, made):
    use = {
        "pause.h": "target_compile_options(waits PRIVATE -include ${MADE})",
        "libpause.a": "target_link_libraries(waits PRIVATE ${MADE})",
    }
    project.edit("CMakeLists.txt", "enable_testing()", use[made] + "\nenable_testing()")
    project.write("pause.h.in", "#define PAUSE 20\n")
    project.write("pause.cpp", "int pause_us() { return 20; }\n")
    project.commit()
    for name in "pause.h.in", "pause.cpp":
        project.edit(name, "20", "100")
    project.call("sh", "-c", "cp pause.h.in pause.h && c++ -c pause.cpp && ar r libpause.a pause.o")
    project.make("-G", generator, f"-DMADE={project.folder / made}")
    assert f"CMake build uses {made}" in paired(project, 2).stderr


def test_ctest_misses_a_case_in_its_own_folder_of_baselines(project):
    project.edit("CMakeLists.txt", "LINK waits", "BASELINES perf")
    project.spec("kernel = 'builtin:empty'\ngate.time = false")
    project.update("--baselines", "perf")
    project.edit("s.toml", "name = 'b'", "name = 'c'")
    project.update("--baselines", "perf")
    project.make("-G", "Ninja", "-DFLAGS=--ci")
    assert "missing" in project.call("ctest", "--test-dir", "build", "-V", code=8).stdout


def test_a_library_that_is_linked_by_name_is_the_one_that_is_loaded(box):
    box.write("nap.hpp", "void nap();")
    for folder, us in ("installed", 20), ("build", 100):
        box.write(f"{folder}/nap.cpp", CLOCK + f"void nap() {{ spin({us}); }}")
        box.call("c++", "-shared", "-fPIC", f"{folder}/nap.cpp", "-o", f"{folder}/libnap.so")
    box.spec("source = 'nap.hpp'\ncall = 'nap()'\nlink = ['nap']\nflags = ['-Lbuild']")
    box.env["LD_LIBRARY_PATH"] = str(box.folder / "installed")
    assert box.run()[""]["timing"]["time_ns"] >= 100_000


def test_build_names_each_revisions_own_folder(project):
    project.edit("CMakeLists.txt", "LINK waits ", "")
    project.spec(
        CALL + "include = 'my include'\ndefines.ANSWER = 42\n"
        "link = ['{build}/libwaits.a', '{env.LIBS}/libclock.a']\n"
        "setup = 'const int build = 1; int copy{build};'"
    )
    project.env["LIBS"] = str(project.folder / "build")
    project.commit()
    project.edit("clock.cpp", "(us);", "(5 * us);")
    project.make("-G", "Ninja")
    assert "regressed" in paired(project, 1).stdout
    assert "--build-dir" in project.gpubench("run", "s.toml", code=2).stderr
    project.gpubench("exec", "s.toml", "--build-dir", "build")


def test_what_is_not_built_is_no_pass(project, prefix):
    project.call("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    done = project.call("ctest", "--test-dir", "build", "--output-on-failure", code=8)
    assert "are not built" in done.stdout
    project.edit("waits.cpp", "return", "retur")
    project.commit()
    project.edit("waits.cpp", "retur", "return")
    project.make()
    assert "the baseline revision does not build" in paired(project, 2).stderr
