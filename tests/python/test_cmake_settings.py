"""Which entries of the user's CMake cache the baseline revision gets."""

import pytest

from cmake_project import CLOCK, paired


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
