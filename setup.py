"""Builds the programs with CMake, and puts them into the package."""

import os
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPrograms(build_py):
    def run(self) -> None:
        super().run()
        build = os.environ.get("GPUBENCH_BUILD_DIR", "build")
        package = str(Path(self.build_lib, "gpubench").absolute())
        steps = [
            ["--build", build, "--target", "gpubench", "--parallel", str(os.cpu_count())],
            ["--install", build, "--component", "programs", "--strip", "--prefix", package],
        ]
        if not Path(build, "CMakeCache.txt").exists():
            steps.insert(0, ["-B", build, "-DGPUBENCH_TESTS=OFF"])
        for step in steps:
            subprocess.run(["cmake", *step], check=True)


with tempfile.TemporaryDirectory() as scratch:
    setup(
        version=re.findall(r"gpubench VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
        cmdclass={"build_py": BuildWithPrograms},
        options={
            # By default setuptools would work in CMake's folder.
            "build": {"build_base": scratch},
            "egg_info": {"egg_base": scratch},
            # The package loads its library with ctypes, so one wheel serves every Python 3.
            "bdist_wheel": {"plat_name": sysconfig.get_platform()},
        },
    )
