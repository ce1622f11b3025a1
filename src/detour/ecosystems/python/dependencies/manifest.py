"""Everything that a project declares."""

import ast
import os
import re
import tomllib
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement

from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies import groups as read
from detour.ecosystems.python.dependencies.groups import Group, Purpose, SetupScript
from detour.ecosystems.python.dependencies.locks import Lock, find_lock
from detour.ecosystems.python.dependencies.requirements import RequirementsFile, find_files, key
from detour.ecosystems.python.project import nearest_project, read_toml, table
from detour.host.project_files import read_text
from detour.text import say

# The tool that a group has to hold to be the one for that purpose.
TELLTALES = {"test": {"pytest"}, "typing": {"mypy", "pyright"}, "docs": {"sphinx", "mkdocs"}}


class Manifest:
    def __init__(self, project: Path, root: Path) -> None:
        self.project, self.root = project, root
        self.pyproject_path = project / "pyproject.toml"
        self.pyproject = read_toml(self.pyproject_path)

    def require_readable(self) -> None:
        """Before it is said that something is not declared."""
        for name in ("pyproject.toml", "Pipfile", "setup.py"):
            text = read_text(self.project / name)
            try:
                ast.parse(text) if name.endswith(".py") else tomllib.loads(text)
            except (ValueError, SyntaxError, RecursionError) as error:
                file = os.path.relpath(self.project / name, self.root)
                raise DetourError(say("deps.unparsable", file=file, error=error)) from None

    @cached_property
    def files(self) -> list[RequirementsFile]:
        return find_files(self.project, self.root, self.runtime_files)

    @cached_property
    def runtime_files(self) -> list[Path]:
        """Requirements files from which the build reads the project's dependencies."""
        dynamic = table(self.pyproject, "tool", "setuptools", "dynamic", "dependencies").get("file")
        value = self.setup_cfg.get("options", {}).get("install_requires", "").strip()
        names = value.removeprefix("file:").split(",") if value.startswith("file:") else []
        names += dynamic if isinstance(dynamic, list) else [dynamic] if dynamic else []
        return [self.project / str(name).strip() for name in names]

    @cached_property
    def setup_cfg(self) -> dict[str, dict[str, str]]:
        return read.read_ini(self.project / "setup.cfg")

    @cached_property
    def setup_py(self) -> SetupScript | None:
        script = SetupScript.read(self.project / "setup.py")
        return script if script and script.call else None

    @cached_property
    def pinning_files(self) -> list[RequirementsFile]:
        """Compiled files and constraints: they choose versions, and declare nothing."""
        return [file for file in self.files if file.compiled or "constraint" in file.path.name]

    @cached_property
    def groups(self) -> list[Group]:
        written = [file for file in self.files if file not in self.pinning_files]
        return [
            *read.pyproject_groups(self.pyproject_path),
            *read.setup_cfg_groups(self.project / "setup.cfg"),
            *read.setup_py_groups(self.project / "setup.py"),
            *map(self.group_of, written),
            *read.pipfile_groups(self.project / "Pipfile"),
            *read.tox_groups(self.project / "tox.ini"),
        ]

    @cached_property
    def working_groups(self) -> list[Group]:
        """What a fresh checkout installs. Production's list gives way to a developer's."""
        groups = [
            each for each in self.groups if each.is_for_developers and each.syntax != "pipfile"
        ]
        has_own = any(each.purpose in ("dev", "test") for each in groups)
        return [each for each in groups if not (has_own and each.name.startswith("prod"))]

    def group_of(self, file: RequirementsFile) -> Group:
        words = re.split(r"[\W_]+", os.path.relpath(file.path.with_suffix(""), self.project))
        name = "-".join(w for w in words if w not in ("", "requirements", "reqs", "requires"))
        name = "" if file.path in self.runtime_files else name
        return Group(file.path, "lines", (), name, file.requirements)

    @cached_property
    def _with_special_index(self) -> list[RequirementsFile]:
        """Side lists, such as one for a GPU, whose index is not that of the whole project."""
        included = {path for file in self.files for path in (*file.includes, *file.constraints)}
        return [
            file
            for file in self.files
            if file.index_options and file.path not in included
            if self.group_of(file).purpose in ("other", "docs")
        ]

    @property
    def index_options(self) -> tuple[str, ...]:
        files = (file for file in self.files if file not in self._with_special_index)
        return tuple(dict.fromkeys(line for file in files for line in file.index_options))

    @cached_property
    def outer(self) -> "Manifest | None":
        """The project around this one, in a monorepo."""
        if self.project == self.root:
            return None
        return Manifest(nearest_project(self.project.parent, self.root), self.root)

    @cached_property
    def all_groups(self) -> list[Group]:
        return [*self.groups, *(self.outer.all_groups if self.outer else ())]

    @cached_property
    def lock(self) -> Lock | None:
        return find_lock(self.project, self.root)

    @cached_property
    def name(self) -> str:
        in_script = self.setup_py and self.setup_py.at(("name",))
        name = (
            table(self.pyproject, "project").get("name")
            or table(self.pyproject, "tool", "poetry").get("name")
            or self.setup_cfg.get("metadata", {}).get("name")
            or (isinstance(in_script, ast.Constant) and in_script.value)
        )
        return key(str(name or ""))

    @property
    def is_package(self) -> bool:
        """Whether the project is meant to be installed."""
        uv, poetry = table(self.pyproject, "tool", "uv"), table(self.pyproject, "tool", "poetry")
        opted_out = uv.get("package") is False or poetry.get("package-mode") is False
        return not opted_out and ("build-system" in self.pyproject or bool(self.setup_py))

    def declarations(self, name: str) -> list[tuple[Group, Requirement]]:
        return [
            (group, requirement)
            for group in self.all_groups
            for requirement in group.requirements
            if key(requirement.name) == key(name)
        ]

    def declares(self, name: str, purpose: Purpose) -> bool:
        """Whether it is declared where an install of the project for `purpose` would look.

        The documentation's own requirements do not count for the code, nor tox's list where the
        project also keeps one for people.
        """
        has_own_list = any(g.syntax != "tox" and is_for(g, purpose) for g in self.groups)
        for group, _ in self.declarations(name):
            aside = group.syntax == "tox" or (group.syntax, group.purpose) == ("lines", "docs")
            if not aside or (group.purpose == purpose and (purpose == "docs" or not has_own_list)):
                return True
        return False

    @cached_property
    def pinned(self) -> set[str]:
        """The names in its lock and its compiled files, other than the documentation's."""
        compiled = (f for f in self.files if f.compiled and self.group_of(f).purpose != "docs")
        names = {key(each.name) for file in compiled for each in file.requirements}
        return names | set(self.lock.packages if self.lock else ())

    @cached_property
    def known_names(self) -> set[str]:
        declared = {name for group in self.all_groups for name in group.names}
        return (declared | self.pinned) - {self.name}

    @cached_property
    def not_from_an_index(self) -> set[str]:
        """Names that mean a path, a repository or a special index, and not the public package."""
        requirements = (each for group in self.all_groups for each in group.requirements)
        names = {each.name for each in requirements if each.url}
        names |= set(table(self.pyproject, "tool", "uv", "sources")) | {self.name}
        special = {file.path for file in self._with_special_index}
        plain = {name for group in self.groups if group.path not in special for name in group.names}
        names |= {n for file in self._with_special_index for n in self.group_of(file).names} - plain
        names |= self.lock.not_from_an_index if self.lock else set()
        return set(map(key, names)) | (self.outer.not_from_an_index if self.outer else set())

    @cached_property
    def index_keeper(self) -> str:
        """The tool whose settings alone say which index the project uses, if there is one."""
        tools = table(self.pyproject, "tool")
        sources = {name: table(tools, name).get("source") for name in ("poetry", "pdm")}
        sources["pipenv"] = read_toml(self.project / "Pipfile").get("source")
        for tool, listed in sources.items():
            names = (table(each).get("name") for each in listed) if isinstance(listed, list) else ()
            if any(str(name).lower() != "pypi" for name in names):
                return tool
        uv = {**table(tools, "uv"), **read_toml(self.project / "uv.toml")}
        if any("index" in name or name == "find-links" for name in {**uv, **table(uv, "pip")}):
            return "uv"
        return self.outer.index_keeper if self.outer else ""


def is_for(group: Group, purpose: Purpose) -> bool:
    return group.purpose == purpose or bool(group.names & TELLTALES.get(purpose, set()))
