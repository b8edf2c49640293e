"""Makes the other revision of a paired run import its own code, where an editable install leads to
the current tree. The program then checks the files that were imported."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

# In these, setuptools-scm and hatch write a package's version, which the revisions may share.
VERSION_FILES = ("/_version.py", "/version.py", "/__version__.py")


class Redirect:
    """A finder that asks the others, and moves what they find."""

    def __init__(self, today: str, other: str) -> None:
        self._today, self._other = Path(today), Path(other)

    def moved(self, path: str) -> str:
        real = Path(os.path.realpath(path))
        # One tree may lie within the other.
        is_others = real.is_relative_to(self._other) and self._other.is_relative_to(self._today)
        if is_others or not real.is_relative_to(self._today):
            return path
        counterpart = self._other / real.relative_to(self._today)
        return str(counterpart) if counterpart.exists() else path

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = (
            each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")
        )
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        if name.partition(".")[0] == "gpubench":
            return spec
        origin = spec.origin if spec and spec.has_location else None
        if origin and self.moved(origin) != origin:
            return importlib.util.spec_from_file_location(name, self.moved(origin))
        return self._in_other_layout(name, origin) or spec

    def _in_other_layout(self, name: str, origin: str | None) -> ModuleSpec | None:
        """A package may have moved into `src` or out of it."""
        for now, was in ("src", ""), ("", "src"):
            todays = self._today / now / name / "__init__.py"
            own = self._other / was / name / "__init__.py"
            if todays.exists() and own.exists() and Path(origin or todays).resolve() == todays:
                return importlib.util.spec_from_file_location(name, own)
        return None


class Installed:
    """A last finder, for what installing the project left in the current tree alone. Without it the
    code might go on with a fallback, and the program would not learn what it lacks."""

    def __init__(self, today: str, other: str) -> None:
        self._today, self._other = Path(today), Path(other)

    def _todays(self, folders: Iterable[str]) -> list[str]:
        reals = (Path(os.path.realpath(folder)) for folder in folders)
        return [
            str(self._today / real.relative_to(self._other))
            for real in reals
            if real.is_relative_to(self._other)
        ]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._todays(path or sys.path))
        if spec is None or spec.origin is None:
            return None
        # Any other source is new, and only an entry point of the current install asks for it.
        is_built = not spec.origin.endswith(".py") or spec.origin.endswith(VERSION_FILES)
        return spec if is_built else None

    def find_distributions(self, context: Any) -> Any:
        from importlib.metadata import DistributionFinder, MetadataPathFinder

        todays = DistributionFinder.Context(name=context.name, path=self._todays(context.path))
        return MetadataPathFinder().find_distributions(todays)


def redirect_imports(today: str, other: str) -> None:
    redirect = Redirect(today, other)
    sys.path[:] = map(redirect.moved, sys.path)
    sys.meta_path[:] = [redirect, *sys.meta_path, Installed(today, other)]


def imported_files() -> list[str]:
    """With the folders of packages, in which a process that the code starts may find others."""
    modules = (each for name, each in list(sys.modules.items()) if name.split(".")[0] != "gpubench")
    files = [getattr(each, "__dict__", {}).get("__file__") for each in modules]
    files += [folder for folder in sys.path if str(folder).endswith("-packages")]
    left_out = (str(Path(__file__).parent.with_name("launch.py")), *VERSION_FILES)
    paths = (file for file in files if isinstance(file, str) and file[:1] == "/")
    return [path for path in paths if not path.endswith(left_out)]
