"""The baseline revision's build is its own, and is used again only while it is current."""

import os

import pytest

from cmake_project import CLOCK, paired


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
