"""A copy of the sources that lacks the change under test gives no pass."""

import json
import os

import pytest

from cmake_project import CLOCK
from old_code import IMPORTS, USES, WORK, behind, doubt, start, start_installed

HEADER = "void spin(int);\ninline int wait_a_while() { spin(20); return 0; }\n"
INCLUDES = "source = 'clock.cpp'\nsetup = '#include <waits/w.hpp>'\ncall = 'wait_a_while()'"


def test_headers_that_were_not_installed_again(box):
    def install():
        text = (box.folder / "include/waits/w.hpp").read_text()
        box.write("out/include/waits/w.hpp", "// Installed.\n" + text)

    box.write("Makefile", "all:\n")
    box.write("clock.cpp", CLOCK)
    box.write("include/waits/w.hpp", HEADER)
    box.write(".git/info/exclude", "out\n")
    box.env["CPATH"] = str(box.folder / "out/include")
    install()
    start(box, INCLUDES)
    box.edit("include/waits/w.hpp", "20", "100")
    assert "out/include/waits/w.hpp differs from include/waits/w.hpp" in doubt(box)
    install()
    assert behind(box) == []


@pytest.mark.parametrize("name", ["config.hpp", "util/log.hpp"])
def test_anothers_header_that_has_the_name_of_ours(box, name):
    box.write("Makefile", "all:\n")
    box.write("clock.cpp", CLOCK)
    box.write(f"out/include/{name}", HEADER)
    box.write(f"src/{name}", "inline int level() { return 1; }\n")
    box.write(".git/info/exclude", "out\n")
    box.env["CPATH"] = str(box.folder / "out/include")
    start(box, INCLUDES.replace("waits/w.hpp", name))
    box.edit(f"src/{name}", "1", "5")
    products = box.run("--threshold", "10000%")[""].get("products", [])
    assert not any("behind" in each for each in products)


@pytest.mark.parametrize("command", [["worktree", "add"], ["clone", "."]])
@pytest.mark.parametrize("variable, file, old, use", [
    ("CPATH", "src/waits/w.hpp", "20", INCLUDES),
    ("PYTHONPATH", "src/ops.py", "50", IMPORTS),
], ids=["header", "module"])
def test_a_search_path_that_leads_to_another_checkout(box, command, variable, file, old, use):
    box.folder /= "main"
    for name, text in ("clock.cpp", CLOCK), ("src/waits/w.hpp", HEADER), ("src/ops.py", WORK):
        box.write(name, text)
    box.write("Makefile", "all:\n")
    box.write("cases.py", "import ops\ndef case(): return ops.work\n")
    box.env[variable] = str(box.folder / "src")
    start(box, use)
    # A pair would take a file of this very second for one that its own build has written.
    os.utime(box.folder / file, (1, 1))
    box.call("git", *command, "../branch")
    box.call("cp", "-r", "baselines", "../branch")
    box.folder = box.folder.parent / "branch"
    assert behind(box) == []
    box.edit(file, old, "250")
    for flags in [], ["--against", "HEAD"]:
        assert f"main/{file} differs from {file}" in doubt(box, *flags)


def test_a_library_of_another_checkout_however_new_it_is(made, tmp_path_factory):
    made.edit("cases.py", "out/", f"{made.folder}/out/")
    start(made, USES["ctypes"], "out/libwaits.so")
    main, branch = made.folder, tmp_path_factory.mktemp("checkout") / "branch"
    made.call("git", "worktree", "add", branch)
    made.call("cp", "-r", "baselines", branch)
    made.folder = branch
    made.edit("include/factor.hpp", "1", "5")
    made.call("make", "-B", "-C", main, "out/libwaits.so")
    assert "libwaits.so is of another checkout" in doubt(made)


@pytest.mark.parametrize("at_first", ["site-packages", "src"])
def test_a_package_that_was_not_installed_again(box, at_first):
    def install():
        box.call("sh", "-c", "mkdir -p site-packages && cp -r src/ops site-packages")

    box.write("pyproject.toml", "")
    box.write("Makefile", "all:\n")
    box.write("src/ops/__init__.py", "from .work import work\n")
    box.write("src/ops/work.py", WORK)
    box.write("cases.py", "import ops\ndef case(): return ops.work\n")
    box.env["PYTHONPATH"] = str(box.folder / at_first)
    box.write(".git/info/exclude", "site-packages\n")
    install()
    start(box, IMPORTS)
    box.env["PYTHONPATH"] = str(box.folder / "site-packages")
    box.edit("src/ops/work.py", "1000", "5000")
    assert "site-packages/ops/work.py differs from src/ops/work.py" in doubt(box)
    install()
    assert behind(box) == []


def test_a_module_that_was_renamed_and_is_still_installed(box):
    modules = {"ops/__init__.py": "from .fast import work\n", "ops/fast.py": WORK}
    tops = "src", "site-packages"
    files = {f"{top}/{name}": text for top in tops for name, text in modules.items()}
    start_installed(box, files | {"site-packages/ops/generated.py": ""})
    assert behind(box) == []
    box.call("git", "mv", "src/ops/fast.py", "src/ops/quick.py")
    assert "site-packages/ops still holds src/ops/fast.py" in doubt(box)


@pytest.mark.parametrize("source, installed", [("src/org/ops", "org/ops"), ("python", "ops")])
def test_a_package_in_a_namespace_or_in_a_folder_of_another_name(box, source, installed):
    modules = {"__init__.py": "from .fast import work\n", "fast.py": WORK}
    tops = source, f"site-packages/{installed}"
    files = {f"{top}/{name}": text for top in tops for name, text in modules.items()}
    if installed == "ops":
        files["site-packages/ops-1.dist-info/RECORD"] = "ops/__init__.py,,\nops/fast.py,,\n"
        files["site-packages/ops-1.dist-info/direct_url.json"] = json.dumps(
            {"url": box.folder.as_uri()}
        )
    else:
        files["site-packages/ops.py"] = "from org.ops import work\n"
    start_installed(box, files)
    box.edit(f"{source}/fast.py", "1000", "5000")
    assert f"site-packages/{installed}/fast.py differs from {source}/fast.py" in doubt(box)


def test_anothers_package_in_a_namespace_that_has_the_name_of_ours(box):
    start_installed(box, {
        "src/tuning/__init__.py": "size = 1\n",
        "site-packages/org/tuning/__init__.py": WORK,
        "site-packages/ops.py": "from org.tuning import work\n",
    })
    box.edit("src/tuning/__init__.py", "1", "5")
    assert "products" not in box.run("--threshold", "10000%")[""]


def test_a_file_that_was_added_to_a_package_since_its_install(box):
    start_installed(box, {f"{top}/ops/__init__.py": WORK for top in ("src", "site-packages")})
    for name in "README.md", "tests/test_ops.py":
        box.write(f"src/ops/{name}", "")
    box.call("git", "add", "src")
    assert behind(box) == []
    box.write("src/ops/tuned.json", "{}")
    box.call("git", "add", "src")
    assert "site-packages/ops lacks src/ops/tuned.json" in doubt(box)
    # The install leaves it out.
    box.write("site-packages/ops/__init__.py", WORK)
    assert behind(box) == []
