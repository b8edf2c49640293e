"""A pair is refused if the user's cache would hide a change to a preset or a script."""

import json

import pytest

from cmake_project import paired

RELEASE = "cmake -B build -DCMAKE_BUILD_TYPE=Release"
DEBUG = "cmake -B build -DCMAKE_BUILD_TYPE=Debug"


def write_presets(project, presets):
    project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))


def write_preset(project, **variables):
    write_presets(project, [{"name": "ci", "cacheVariables": variables}])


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
        write_presets(project, presets)

    write(was)
    project.commit()
    write(now)
    project.make("-G", "Ninja", "--preset", "ci")
    name = "CMAKE_CXX_FLAGS" if "CXXFLAGS" in str(now) else "SLOW"
    assert f"CMakePresets.json sets {name}" in paired(project, 2).stderr


@pytest.mark.parametrize("name, value", [("SLOW", "OFF"), ("CMAKE_BUILD_TYPE", "Release")])
def test_so_is_one_that_has_lost_a_variable(project, name, value):
    project.edit("CMakeLists.txt", "OFF", "ON")
    write_preset(project, **{name: value})
    project.commit()
    write_preset(project)
    project.make("-G", "Ninja", "--preset", "ci")
    assert f"CMakePresets.json sets {name}" in paired(project, 2).stderr


def test_so_is_one_of_which_another_variable_was_overridden(project):
    write_preset(project, SLOW="OFF", CMAKE_BUILD_TYPE="Debug")
    project.commit()
    write_preset(project, SLOW="ON", CMAKE_BUILD_TYPE="Debug")
    project.make("-G", "Ninja", "--preset", "ci", "-DCMAKE_BUILD_TYPE=Release")
    assert "CMakePresets.json sets SLOW" in paired(project, 2).stderr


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


def test_a_new_preset_that_did_not_make_the_build_is_no_obstacle(project):
    def write(*types):
        presets = [{"name": each, "cacheVariables": {"CMAKE_BUILD_TYPE": each}} for each in types]
        write_presets(project, presets)

    write("Release")
    project.commit()
    write("Release", "Debug")
    project.make("-G", "Ninja", "--preset", "Release")
    paired(project, 0)
    project.make("--preset", "Debug")
    assert "CMakePresets.json sets CMAKE_BUILD_TYPE" in paired(project, 2).stderr


def test_a_changed_script_that_may_have_configured_the_build_is_refused(project):
    write_preset(project, SLOW="OFF")
    project.make("-G", "Ninja", "-DSLOW=ON", "-DCMAKE_CXX_FLAGS=-g -O0")
    for name, was, now in [
        ("SLOW", "cmake -B build -DSLOW=OFF", "cmake -B build -DSLOW:BOOL=1"),
        ("SLOW", "cmake -B build", "cmake -B build \\\n  -D SLOW=ON && c++ -DN=1 a.cpp"),
        ("SLOW", "cmake --preset ci", 'run: "cmake -B build -DSLOW=ON"'),
        ("SLOW", 'run(["cmake", "..", "-DSLOW=OFF"])', 'run(["cmake", "..", "-DSLOW=ON"])'),
        ("SLOW", 'run(["cmake","..","-DSLOW=OFF"])', 'run(["cmake","..","-DSLOW=ON"])'),
        ("SLOW", 'run("cmake .. -DSLOW=OFF", shell=1)', 'run("cmake .. -DSLOW=ON", shell=1)'),
        ("SLOW", "cmake -B . -DSLOW=OFF", "cmake -B . -DSLOW=ON"),
        ("SLOW", "cmake -B ../build -DSLOW=OFF", "cmake -B ../build -DSLOW=ON"),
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


@pytest.mark.parametrize("name, was, now", [
    ("KERNELS_DIR", "/usr/kernels", "/opt/new/usr/kernels"), ("USE_CUDNN_BENCHMARK", "ON", "OFF"),
])
def test_so_is_a_change_that_only_looks_harmless(project, name, was, now):
    project.write("make.sh", f"{RELEASE} -D{name}={was}")
    project.commit()
    project.edit("make.sh", was, now)
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", f"-D{name}={now}")
    assert f"make.sh sets {name} " in paired(project, 2).stderr


def test_so_is_a_setting_that_is_added_to_an_unchanged_command(project):
    project.write("make.sh", f'{RELEASE} "$@"')
    project.write("ci.yml", "run: ./make.sh")
    project.commit()
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "-DSLOW=ON", "-DCMAKE_CXX_FLAGS=-O0")
    for name, now in [
        ("SLOW", "run: ./make.sh -DSLOW=ON"),
        ("SLOW", "run: ./make.sh && cmake -B build -DSLOW=ON"),
        ("CMAKE_CXX_FLAGS", "env:\n  CXXFLAGS: -O0\nrun: ./make.sh"),
    ]:
        project.write("ci.yml", now)
        assert f"ci.yml sets {name} " in paired(project, 2).stderr
    project.write("ci.yml", "run: ./make.sh")
    project.write("mine.sh", f"{RELEASE} -DSLOW=ON")
    paired(project, 0)
    project.call("git", "add", "mine.sh")
    assert "mine.sh sets SLOW " in paired(project, 2).stderr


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
    write(perf=DEBUG, more_tests=RELEASE, tests=DEBUG)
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


def test_a_script_may_gain_what_leaves_the_code_as_it_was(project):
    project.edit("CMakeLists.txt", "option(", 'option(ENABLE_TESTING "" OFF)\noption(')
    project.write("make.sh", RELEASE)
    project.commit()
    added = ["-DENABLE_TESTING=ON", "-DBUILD_SHARED_LIBS=OFF", "-DCMAKE_RULE_MESSAGES=OFF",
             "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CXX_FLAGS=-pipe"]
    project.write("make.sh", " ".join([RELEASE, *added]))
    project.make("-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", *added)
    paired(project, 0)


def test_a_changed_initial_cache_is_refused_unless_the_project_includes_it(project):
    project.write("ci.cmake", 'set(SLOW OFF CACHE BOOL "")\n')
    project.commit()
    project.edit("ci.cmake", "OFF", "ON")
    project.make("-G", "Ninja", "-C", "ci.cmake")
    assert "the settings of ci.cmake" in paired(project, 2).stderr
    project.edit("CMakeLists.txt", "option(", "include(ci.cmake)\noption(")
    project.make()
    assert "regressed" in paired(project, 1).stdout


@pytest.mark.parametrize("file, text", [
    ("pyproject.toml", '[tool.scikit-build.cmake.define]\nSLOW = "OFF"\n'),
    ("pyproject.toml", '[tool.scikit-build]\ncmake.define.SLOW = "OFF"\n'),
    ("conanfile.py", 'tc = CMakeToolchain(self)\ntc.cache_variables["SLOW"] = "OFF"\n'),
])
def test_a_changed_table_of_definitions_is_refused(project, file, text):
    project.write(file, text)
    project.commit()
    project.edit(file, "OFF", "ON")
    project.make("-DSLOW=ON")
    assert f"{file} sets SLOW" in paired(project, 2).stderr
