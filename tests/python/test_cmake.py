"""A CMake project's targets are linked, and its cases run under CTest, on the host device."""

import pytest

from cmake_project import CALL, CLOCK, paired


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_ctest_links_static_libraries_and_pairs_with_their_own_build(project, generator):
    project.make("-G", generator, "-DFLAGS=--ci;--against;HEAD")
    ctest = ["ctest", "--test-dir", "build", "-C", "Debug", "--output-on-failure"]
    assert "s/b" in project.call(*ctest).stdout
    project.edit("waits.cpp", ": 20", ": 100")
    project.make()
    assert "regressed" in project.call(*ctest, code=8).stdout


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


def test_a_symbol_that_a_target_has_its_users_pull_in_is_linked(project):
    project.edit("CMakeLists.txt", "enable_t", """
        target_sources(waits PRIVATE pulled.cpp)
        target_link_options(waits INTERFACE -Wl,-u,pulled)
        enable_t""")
    project.write("pulled.cpp", 'extern int passes;\nextern "C" { int pulled = passes += 10; }\n')
    project.edit("waits.cpp", "void spin", "int passes;\nvoid spin")
    project.edit("waits.cpp", "return ANSWER", "return passes")
    project.spec(CALL.replace("'ANSWER'", "'10'") + "rounds = 1")
    project.make("-G", "Ninja")
    assert project.run("--build-dir", "build")[""]["status"] == "ok"
