"""A changed pin or setting that the comparison lacks gives no pass."""

import numpy
import pytest

from old_code import IMPORTS, WORK, behind, doubt, start, start_installed


def test_a_submodule_that_was_not_updated(made):
    def commit_inside():
        git = ["git", "-C", "include", "-c", "user.name=t", "-c", "user.email=t@invalid"]
        for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "work"]:
            made.call(*git, *words)

    made.write(".gitmodules", '[submodule "include"]\npath = include\nurl = ./include\n')
    commit_inside()
    start(made, "source = ['waits.cpp', 'clock.cpp']\ndefines.STEP = 20\ncall = 'wait_a_while()'")
    made.edit("include/factor.hpp", "1", "5")
    commit_inside()
    assert "submodule" not in made.gpubench("run", "s.toml", "--threshold", "10000%").stdout
    made.commit()
    made.call("git", "-C", "include", "checkout", "-q", "HEAD^")
    assert "the submodule include lacks the commit that is pinned" in doubt(made)


def test_a_pin_of_a_framework_that_the_comparison_lacks(box):
    box.write("Makefile", "all:\n")
    box.write("requirements.txt", f"numpy=={numpy.__version__}\npytest==1.0\n")
    box.write("cases.py", f"import numpy\n{WORK}def case(): return work\n")
    start(box, IMPORTS)
    box.edit("requirements.txt", "pytest==1", "pytest==2")
    assert behind(box) == []
    box.edit("requirements.txt", numpy.__version__, "99.1")
    assert "numpy is pinned to 99.1" in doubt(box)
    box.commit()
    box.edit("requirements.txt", "99.1", numpy.__version__)
    assert "both revisions ran" in doubt(box, "--against", "HEAD")


@pytest.mark.parametrize(
    "file, pin",
    [("requirements.txt", "{}=={}\n"), ("uv.lock", '[[package]]\nname = "{}"\nversion = "{}"\n')],
)
def test_a_pin_of_another_package_that_the_project_imports(box, file, pin):
    start_installed(box, {
        file: pin.format("fast-ops", "1.0") + pin.format("linter", "1.0"),
        "site-packages/ops.py": WORK,
        "site-packages/fast_ops-1.0.dist-info/RECORD": "ops.py,,\n",
        "site-packages/linter-1.0.dist-info/RECORD": "linter/__init__.py,,\n",
    })
    box.edit(file, pin.format("linter", "1.0"), pin.format("linter", "2"))
    assert behind(box) == []
    box.edit(file, "1.0", "5")
    assert "fast_ops is pinned to 5, and 1.0 ran" in doubt(box)
    box.call("sh", "-c", "cd site-packages && mv fast_ops-1.0.dist-info fast_ops-5.dist-info")
    assert behind(box) == []
    assert "both revisions ran 5" in doubt(box, "--against", "HEAD")


def test_settings_that_both_revisions_of_a_pair_get(box):
    box.write("Makefile", "all:\n")
    box.write("env.sh", "export PASSES=1 COLOUR=1\n")
    box.write("pyproject.toml", "[project.entry-points.ops]\nsum = 'ops.fast:work'\n")
    box.write("cases.py", f"import os\nos.getenv('PASSES')\n{WORK}def case(): return work\n")
    box.write("plugins.py", "from importlib.metadata import entry_points\nentry_points()\n")
    start(box, IMPORTS)
    box.env |= {"PASSES": "1", "COLOUR": "5"}
    box.edit("env.sh", "COLOUR=1", "COLOUR=5")
    (case,) = box.run("--against", "HEAD", "--threshold", "10000%").values()
    assert "both revisions" not in case["verdict"].get("reason", "")
    box.edit("pyproject.toml", "fast", "plain")
    assert "pyproject.toml has changed an entry point" in doubt(box, "--against", "HEAD")
    box.edit("env.sh", "PASSES=1", "PASSES=5")
    box.env["PASSES"] = "5"
    assert "env.sh has changed PASSES" in doubt(box, "--against", "HEAD")
    box.call("git", "checkout", "env.sh", "pyproject.toml")
    box.call("git", "mv", "env.sh", "setup_env.sh")
    box.env["PASSES"] = "1"
    (case,) = box.run("--against", "HEAD", "--threshold", "10000%").values()
    assert "both revisions" not in case["verdict"].get("reason", "")
    box.call("git", "rm", "-qf", "setup_env.sh")
    del box.env["PASSES"]
    assert "env.sh has changed PASSES" in doubt(box, "--against", "HEAD")
