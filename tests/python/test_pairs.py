"""The other side of a pair runs its own Python code."""

import shutil
import sys

import pytest

BENCH = """
    import triton
    from mylib.kernels import work
    def case(): return work
    def test_work(benchmark): benchmark(work)
    if __name__ == "__main__":
        triton.testing.do_bench(work)
"""
FINDER = """
    import importlib.util, sys
    class Finder:
        def find_spec(name, path=None, target=None):
            if name == "mylib":
                return importlib.util.spec_from_file_location(name, "%s/src/mylib/__init__.py")
    sys.meta_path.append(Finder)
"""
KINDS = ["python = 'bench.py:case'", "script = ['bench.py']", "pytest = ['bench.py']"]


def slowed_project(box, keys):
    """A package that got five times slower since HEAD; returns its environment's site-packages."""
    box.call(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", ".venv")
    box.write("src/mylib/__init__.py", "")
    box.write("src/mylib/kernels.py", "from waiting import wait\ndef work(): wait(50)")
    box.write("bench.py", BENCH)
    box.spec(keys + "\ninterpreter = '.venv/bin/python'")
    box.commit()
    box.edit("src/mylib/kernels.py", "50", "250")
    return next(box.folder.glob(".venv/lib/*/site-packages"))


@pytest.mark.parametrize("keys", KINDS)
def test_an_editable_install_leads_to_each_revisions_own_package(box, keys):
    box.write(slowed_project(box, keys) / "mylib.pth", f"{box.folder}/src")
    assert list(box.verdicts("--against", "HEAD", code=1).values()) == ["regressed"]


@pytest.mark.parametrize("was, now", [(".", "src"), ("src", ".")])
def test_so_does_one_of_a_package_that_has_moved_to_the_other_layout(box, was, now):
    box.write(slowed_project(box, KINDS[0]) / "mylib.pth", str(box.folder / now))
    (box.folder / "src/mylib").rename(box.folder / was / "mylib")
    box.spec("python = 'benchmarks/bench.py:case'\ninterpreter = '.venv/bin/python'")
    box.write("benchmarks/bench.py", BENCH)
    box.commit()
    (box.folder / was / "mylib").rename(box.folder / now / "mylib")
    box.edit(f"{now}/mylib/kernels.py", "250", "1250")
    assert list(box.verdicts("--against", "HEAD", code=1).values()) == ["regressed"]


def test_so_does_one_that_works_through_a_finder(box):
    packages = slowed_project(box, KINDS[0])
    box.write(packages / "mylib_finder.py", FINDER % box.folder)
    box.write(packages / "mylib.pth", "import mylib_finder")
    assert box.verdicts("--against", "HEAD", code=1) == {"": "regressed"}


@pytest.mark.parametrize("keys", KINDS[:2])
def test_an_installed_copy_is_refused(box, keys):
    packages = slowed_project(box, keys)
    shutil.copytree(box.folder / "src/mylib", packages / "mylib")
    assert "installed copy" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_so_is_an_older_install_of_a_project_that_is_one_module(box):
    packages = slowed_project(box, KINDS[0])
    box.write("pyproject.toml", "")
    box.write("bench.py", "from single import work\ndef case(): return work")
    for file, us in (packages / "single.py", 40), ("src/single.py", 50):
        box.write(file, f"from waiting import wait\ndef work(): wait({us})")
    box.commit()
    box.edit("src/single.py", "50", "250")
    assert "installed copy" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_an_installed_dependency_of_the_tree_is_shared_until_it_changes(box):
    packages = slowed_project(box, KINDS[0])
    shutil.copytree(box.folder / "src/mylib", packages / "mylib")
    (box.folder / "src").rename(box.folder / "third_party")
    box.commit()
    box.write("README.md", "New words.")
    assert box.verdicts("--against", "HEAD") == {"": "same"}
    box.edit("third_party/mylib/kernels.py", "250", "1250")
    assert "installed copy" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_without_git_a_package_above_the_specs_folder_is_still_the_current_code(box):
    for tree, us in ("old", 50), ("new", 250):
        box.write(f"{tree}/pyproject.toml", "")
        box.write(f"{tree}/src/single.py", f"from waiting import wait\ndef work(): wait({us})")
        box.write(f"{tree}/bench/bench.py", f"import sys; sys.path.append('{box.folder}/new/src')\n"
                  "from single import work\ndef case(): return work")
        box.spec(KINDS[0])
        (box.folder / "s.toml").rename(box.folder / tree / "bench/s.toml")
    done = box.gpubench("run", "new/bench/s.toml", "--against", "old/bench", code=2)
    assert "new/src/single.py" in done.stderr
    box.write("new/venv/pyvenv.cfg", "")
    (box.folder / "new/src").rename(box.folder / "new/venv/site-packages")
    for tree in "old", "new":
        box.edit(f"{tree}/bench/bench.py", "new/src", "new/venv/site-packages")
    box.gpubench("run", "new/bench/s.toml", "--against", "old/bench")


@pytest.mark.parametrize("place", ["mylib/_core.so", "_core.so"])
def test_an_installed_extension_is_shared_only_while_no_compiled_code_changes(box, place):
    packages = slowed_project(box, KINDS[0])
    box.write(packages / "mylib.pth", f"{box.folder}/src")
    box.write("core.cpp", "int _answer = 1;")
    (packages / "mylib").mkdir()
    box.call("c++", "-shared", "-fPIC", "-s", "core.cpp", "-o", packages / place)
    if "/" not in place:
        box.write(packages / "my-1.dist-info/direct_url.json", f'{{"url": "file://{box.folder}"}}')
        box.write(packages / "my-1.dist-info/RECORD", f"{place},,")
    load = f"ctypes.CDLL(sysconfig.get_path('purelib') + '/{place}')"
    box.edit("bench.py", "import triton", f"import ctypes, sysconfig, triton; {load}")
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    assert box.verdicts("--against", "HEAD", code=1) == {"": "regressed"}
    box.edit("core.cpp", "1", "2")
    done = box.gpubench("run", "s.toml", "--against", "HEAD", code=2)
    assert "_core.so, which was built from the current tree" in done.stderr


def test_two_builds_of_one_extension_are_refused(box):
    box.write("ext.c", "int answer(void) { return K; }")
    box.write("bench.py", "import ctypes\ndef case(label): return ctypes.CDLL('./_ext.so').answer")
    keys = "python = 'bench.py:case'\nbuild = 'cc -shared -fPIC -DK={label} ext.c -o _ext.so'\n"
    box.spec(keys + "axes.label = [1, 2]")
    assert "_ext.so, which another 'build'" in box.gpubench("run", "s.toml", code=2).stderr
    box.write("script.py", "import ctypes, triton\n"
              "triton.testing.do_bench(ctypes.CDLL('./_ext.so').answer)")
    box.spec(keys.replace("python = 'bench.py:case'", "script = ['script.py', 'k{label}']")
             + "params.label = 1")
    done = box.gpubench("run", "s.toml", "--against-set", "label=2", code=2)
    assert "_ext.so, which another 'build'" in done.stderr


def test_a_program_of_the_current_build_on_the_path_is_refused(box):
    box.write("tool.c", "int main(void) { return 0; }")
    box.write("bench.py", "import subprocess\ndef case(): return lambda: subprocess.run(['tool'])")
    box.spec(KINDS[0])
    box.commit()
    box.edit("tool.c", "0", "1")
    box.call("sh", "-c", "mkdir build && cc tool.c -o build/tool")
    box.env["PATH"] += f":{box.folder}/build"
    assert "build/tool" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_a_module_that_only_the_current_tree_has_built_is_refused(box):
    box.write(slowed_project(box, KINDS[0]) / "mylib.pth", f"{box.folder}/src\n{box.folder}/made")
    box.edit("bench.py", "import triton", "import triton, generated")
    box.commit()
    box.write("made/generated.py", "")
    assert "generated.py" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_so_is_a_compiled_one_that_the_package_can_do_without(box):
    box.write(slowed_project(box, KINDS[0]) / "mylib.pth", f"{box.folder}/src")
    box.write("src/mylib/__init__.py", "try: from . import _fast\nexcept ImportError: pass")
    box.commit()
    box.write("src/mylib/_fast.py", "")
    box.gpubench("run", "s.toml", "--against", "HEAD", code=0)
    box.call(sys.executable, "-m", "compileall", "-b", "src/mylib/_fast.py")
    (box.folder / "src/mylib/_fast.py").unlink()
    assert "mylib/_fast.pyc" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


@pytest.mark.parametrize("code, file, text", [
    ("from ._version import version", "src/mylib/_version.py", "version = '1.0'"),
    ("import importlib.metadata as m; m.version('mylib')", "src/mylib.egg-info/PKG-INFO",
     "Name: mylib\nVersion: 1.0"),
])
def test_the_version_that_an_install_has_written_is_shared(box, code, file, text):
    box.write(slowed_project(box, KINDS[0]) / "mylib.pth", f"{box.folder}/src")
    box.write("src/mylib/__init__.py", code)
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    box.write(file, text)
    assert list(box.verdicts("--against", "HEAD", code=1).values()) == ["regressed"]


def test_a_case_that_a_broken_baseline_revision_cannot_name_is_not_new(box):
    box.write(slowed_project(box, KINDS[2]) / "mylib.pth", f"{box.folder}/src")
    box.write("src/mylib/__init__.py", "import not_installed")
    box.commit()
    box.write("src/mylib/__init__.py", "")
    flags = "--against", "HEAD", "--ci", "--allow", "new", "--filter", "*test_work"
    done = box.gpubench("run", "s.toml", *flags, code=4)
    assert "incomparable" in done.stdout and "No module named 'not_installed'" in done.stderr


def test_a_relative_pythonpath_starts_where_gpubench_does(box):
    slowed_project(box, KINDS[0] + "\ncwd = 'src/mylib'")
    box.env["PYTHONPATH"] += ":src"
    assert list(box.verdicts("--against", "HEAD", code=1).values()) == ["regressed"]


def test_bisect_finds_the_commit_that_slowed_a_script(box):
    box.write(slowed_project(box, KINDS[1]) / "mylib.pth", f"{box.folder}/src")
    box.commit()
    slow = box.call("git", "rev-parse", "HEAD").stdout[:12]
    box.write("README", "later")
    box.commit()
    assert slow in box.gpubench("bisect", "s.toml", "--good", "HEAD~2", "--bad", "HEAD").stdout


@pytest.mark.parametrize("keys", KINDS[:2])
def test_against_set_pairs_two_interpreters(box, keys):
    for name, microseconds in ("old", 50), ("new", 250):
        box.call(sys.executable, "-m", "venv", "--without-pip", name)
        packages = next(box.folder.glob(f"{name}/lib/*/site-packages"))
        box.write(
            packages / "mylib/kernels.py",
            f"from waiting import wait\nwork = lambda: wait({microseconds})",
        )
    box.write("bench.py", BENCH)
    box.spec(
        keys
        + "\ninterpreter = '{py}/bin/python'\nparams = { py = 'new', unused = 1 }\naxes.k = [1]"
    )
    assert list(box.verdicts("--against-set", "py=old", code=1).values()) == ["regressed"]
    for bad, message in (
        ("py=new", "changes nothing"),
        ("unused=2", "changes nothing"),
        ("k=2", "an axis"),
        ("absent=1", "absent"),
    ):
        assert message in box.gpubench("run", "s.toml", "--against-set", bad, code=2).stderr


def test_against_set_refuses_builds_that_replace_each_other(box):
    box.write("bench.py", "def case(): return int")
    box.spec("python = 'bench.py:case'\nparams.flag = 1\nbuild = 'echo {flag} > made.py'")
    assert (
        "would replace" in box.gpubench("run", "s.toml", "--against-set", "flag=2", code=2).stderr
    )


@pytest.mark.parametrize(
    "operation",
    [
        "lambda: subprocess.run([sys.executable, '-c', 'import mylib.kernels'])",
        "runpy.run_path('%s/src/mylib/kernels.py')['work']",
    ],
)
def test_other_ways_to_the_current_code_are_refused(box, operation):
    box.write(
        slowed_project(box, KINDS[0] + "\nrounds = 1\nsamples = 1") / "mylib.pth",
        f"{box.folder}/src",
    )
    del box.env["PYTHONDONTWRITEBYTECODE"]
    box.write(
        "bench.py",
        "import runpy, subprocess, sys\ndef case(): return "
        + operation.replace("%s", str(box.folder)),
    )
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    assert "kernels.py" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_a_copy_that_is_installed_under_another_name_is_refused(box):
    shutil.copytree(box.folder / "src/mylib", slowed_project(box, KINDS[0]) / "renamed")
    box.edit("bench.py", "mylib", "renamed")
    box.call(
        "git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-m", "x", "bench.py"
    )
    assert "installed copy" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


@pytest.mark.parametrize(
    "build, message",
    [
        ("true || pip install -e .", "would install itself over"),
        ("sh install.sh", "which is the baseline revision's"),
    ],
)
def test_a_build_that_installs_into_the_shared_environment_is_refused(box, build, message):
    packages = slowed_project(box, KINDS[0] + f"\nbuild = '{build}'")
    box.write("install.sh", f"echo $PWD/src > {packages}/mylib.pth")
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    assert message in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_an_installed_copy_that_only_a_child_imports_is_refused(box):
    packages = slowed_project(box, KINDS[0] + "\nrounds = 2\nsamples = 1")
    box.write(
        "bench.py",
        """
        import subprocess, sys
        def case(): return lambda: subprocess.run([sys.executable, "-c", "import mylib.kernels"])
    """,
    )
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    shutil.copytree(box.folder / "src/mylib", packages / "mylib")
    assert "installed copy" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_an_archive_of_the_current_package_is_refused(box, tmp_path_factory):
    packages = slowed_project(box, KINDS[0])
    archive = shutil.make_archive(tmp_path_factory.mktemp("out") / "lib", "zip", box.folder / "src")
    box.write(packages / "mylib.pth", archive)
    assert "in an archive" in box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr


def test_builds_that_install_into_one_folder_outside_the_tree_are_refused(box, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    packages = slowed_project(box, f"{KINDS[0]}\nbuild = 'cp -r src/mylib {site}'")
    box.write(packages / "mylib.pth", str(site))
    refusal = box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr
    assert "has changed the Python environment" in refusal


@pytest.mark.parametrize(
    "archive, code",
    [("dep_x-2.0-py3-none-any.whl", 2), ("dep-x-2.0.tar.gz", 2), ("dep_x-2.0.1.tar.gz", 1)],
)
def test_a_dependency_that_is_installed_from_a_changed_archive_is_refused(box, archive, code):
    packages = slowed_project(box, KINDS[0])
    box.write(packages / "mylib.pth", f"{box.folder}/src")
    box.write(packages / "dep.py", "")
    box.write(packages / "dep_x-2.0.dist-info/RECORD", "dep.py,,\n")
    box.edit("bench.py", "import triton", "import dep")
    box.commit()
    box.edit("src/mylib/kernels.py", "250", "1250")
    box.write(f"third_party/{archive}", "new")
    box.call("git", "add", "third_party")
    done = box.gpubench("run", "s.toml", "--against", "HEAD", code=code)
    assert (archive in done.stderr) == (code == 2)


@pytest.mark.parametrize("was_used, ignored, code", [(1, 1, 2), (0, 1, 1), (1, 0, 1)])
def test_a_fallback_for_a_generated_module_that_the_old_side_lacks_is_refused(
    box, was_used, ignored, code
):
    box.write(slowed_project(box, KINDS[0]) / "mylib.pth", f"{box.folder}/src")
    tries = "try:\n    from .tuned import TILE\nexcept ImportError:\n    pass\n"
    box.write("src/mylib/__init__.py", tries * was_used)
    box.write("src/mylib/tuned.py.in", "TILE = @TILE@")
    box.commit()
    box.write(".git/info/exclude", "tuned.py" * ignored)
    box.write("src/mylib/__init__.py", tries)
    box.write("src/mylib/tuned.py", "TILE = 32")
    box.edit("src/mylib/kernels.py", "250", "1250")
    done = box.gpubench("run", "s.toml", "--against", "HEAD", code=code)
    assert ("tuned.py, which git ignores" in done.stderr) == (code == 2)


def test_a_library_that_both_sides_compile_into_one_place_is_not_left_old(box):
    shared = box.folder / "work.so"
    box.folder /= "project"
    box.write("work.c", "int work(void) { return 1; }\n")
    box.write("bench.py", f"""
        import ctypes, os, subprocess
        def case():
            source, made = os.path.join(os.path.dirname(__file__), "work.c"), "{shared}"
            if not os.path.exists(made) or os.path.getmtime(made) < os.path.getmtime(source):
                own = made + str(os.getpid())
                subprocess.check_call(["cc", "-shared", "-fPIC", source, "-o", own])
                os.replace(own, made)
            return ctypes.CDLL(made).work
    """)
    box.spec("python = 'bench.py:case'\nrounds = 1")
    box.commit()
    box.edit("work.c", "1", "5")
    box.run()
    refusal = box.gpubench("run", "s.toml", "--against", "HEAD", code=2).stderr
    assert "work.so, which was compiled during this run" in refusal
    box.run()
    answer = f"import ctypes; print(ctypes.CDLL('{shared}').work())"
    assert box.call(sys.executable, "-c", answer).stdout == "5\n"
