"""The edits and the install that give a project its missing distributions."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from detour.core.errors import DetourError
from detour.ecosystems.python.actions.packages import InstallPackages
from detour.ecosystems.python.dependencies.choice import Chooser, Want
from detour.ecosystems.python.dependencies.compiled import add_to_compiled, compiled_pins
from detour.ecosystems.python.dependencies.editing import declare
from detour.ecosystems.python.dependencies.groups import Group
from detour.ecosystems.python.dependencies.installer import (
    Versions,
    poetry_install,
    poetry_plan,
    program,
)
from detour.ecosystems.python.dependencies.locks import Lock, relock
from detour.ecosystems.python.dependencies.places import installs_with_package, places_for
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.project import oldest_python
from detour.fix.files import WriteFile
from detour.host.files import read_if_present
from detour.host.shadow import shadow
from detour.text import Message, say


class Plan(NamedTuple):
    added: Versions
    install: InstallPackages
    edits: list[WriteFile]  # the lock's included
    declared: dict[str, list[Group]]
    notes: list[Message]


class Planner:
    """Works out one plan. It raises `DetourError` where there is no safe one."""

    def __init__(self, chooser: Chooser, wants: Sequence[Want]) -> None:
        self.chooser, self.wants = chooser, wants
        self.manifest, self.installed = chooser.manifest, chooser.installed
        self.lock = self.manifest.lock
        self.notes: list[Message] = []
        self._read = cache(read_if_present)  # a write expects what was read, before any wait

    def plan(self) -> Plan:
        """While nothing may be downloaded, only its outline: no versions, and no lock."""
        self._refuse_other_sources([want.name for want in self.wants])
        places = {want.name: groups for want in self.wants if (groups := self._places(want))}
        only_poetry = self._only_poetry_knows_the_index()
        if not self.chooser.may_download:
            added = {key(want.name): "" for want in self.wants}
            return Plan(added, self._outlined(), self._writes(self._edit(places, {})), places, [])
        added = {} if only_poetry else self._resolve()
        files = self._edit(places, {name: added.get(key(name), "") for name in places})
        if self.lock and self._outdates(self.lock, places):
            files = self._relock(self.lock, places)
            added = {} if only_poetry else self._resolve()
        by_poetry = self._by_poetry(files, places, only_poetry)
        added, install = by_poetry or (added, self.chooser.installer.install(added))
        if not by_poetry:
            self._refuse_other_sources(list(added))
        if compiled := add_to_compiled(self.chooser, places, added):
            self.notes.append(say("deps.pinned_here", files=[path.name for path in compiled]))
        return Plan(added, install, self._writes(files | compiled), places, self.notes)

    def _outlined(self) -> InstallPackages:
        specs = [next(self._specs(want)) for want in self.wants] + ["..."] * bool(
            self.chooser.unopened
        )
        if self._poetry_can_install:
            return poetry_install(self.chooser.environment, self.manifest.project, set())
        installer = self.chooser.installer
        return installer.action()._replace(argv=(*installer.argv, *specs), stdin=b"")

    def _writes(self, files: dict[Path, bytes]) -> list[WriteFile]:
        return [WriteFile(path, self._read(path), data) for path, data in files.items()]

    def _refuse_other_sources(self, names: Sequence[str]) -> None:
        if elsewhere := [name for name in names if key(name) in self.manifest.not_from_an_index]:
            raise DetourError(say("deps.other_source", names=elsewhere))

    def _only_poetry_knows_the_index(self) -> bool:
        keeper = self.manifest.index_keeper
        if keeper not in ("", "uv") and not (keeper == "poetry" and self._poetry_can_install):
            raise DetourError(say("deps.own_index", tool=keeper))
        return keeper == "poetry"

    @property
    def _poetry_can_install(self) -> bool:
        locked = self.lock is not None and self.lock.tool == "poetry"
        return locked and program("poetry", self.chooser.environment) is not None

    def _places(self, want: Want) -> list[Group]:
        """Where to declare a distribution; nowhere if it is declared, or locked for another."""
        manifest, name = self.manifest, key(want.name)
        if want.purpose is None:
            return []
        for_users = want.purpose == "runtime" and manifest.is_package
        if manifest.declares(name, want.purpose):
            misplaced = for_users and not installs_with_package(manifest, name)
            if not misplaced or not self.chooser.usage.is_essential(want.module):
                return []
        elif not for_users and self._is_locked_for_another(name):
            self.notes.append(say("deps.only_locked", name=want.name))
            return []
        groups = places_for(manifest, want.purpose, {name, key(want.module)} - {""})
        if groups and groups[0].syntax == "pipfile":
            raise DetourError(say("deps.pipenv_declares", name=want.name))
        if not groups:
            self.notes.append(say("deps.nowhere_to_declare", name=want.name))
        return [g for g in groups if g.syntax != "pipfile" and name not in g.names]

    def _is_locked_for_another(self, name: str) -> bool:
        if self.lock and name in self.lock.packages:
            return self.lock.is_needed_by_another(name)
        return name in self.manifest.pinned

    def _resolve(self) -> Versions:
        """With every declaration and pin. Where they cannot all hold, with those that matter."""
        pins = compiled_pins(self.manifest, [want.name for want in self.wants])
        pins |= self.lock.pins() if self.lock else {}
        specs = [list(self._specs(want)) for want in self.wants]
        attempts = [([spec for each in specs for spec in each], pins)]
        if any(len(each) > 1 for each in specs):
            attempts.append(([each[0] for each in specs], pins))
        if self._has_left(pins):
            attempts.append(([each[0] for each in specs], {}))
        errors = []
        for given, held in attempts:
            try:
                added = self.chooser.installer.resolve(given, held, self.installed)
            except DetourError as error:
                errors.append(error)
                continue
            if pins and not held:
                self.notes.append(say("deps.pins_set_aside"))
            return added
        raise errors[0]

    def _has_left(self, pins: dict[str, list[str]]) -> bool:
        """Whether the environment already holds other versions than the pinned ones."""
        return any(
            not any(line.partition(" ")[0].endswith(f"=={version}") for line in pins[name])
            for name, version in self.installed.versions.items()
            if name in pins
        )

    def _specs(self, want: Want) -> Iterator[str]:
        """What the project asks of a distribution, the most relevant declaration first."""
        declared = self.manifest.declarations(want.name)
        declared.sort(key=lambda pair: pair[0].purpose not in ("runtime", want.purpose))
        here = [each for _, each in declared if self.installed.applies(each)]
        if declared and not here:
            raise DetourError(say("deps.other_platform", requirement=declared[0][1]))
        needed = (*self.installed.unmet(), *self.chooser.by_extras)
        here += [each for each in needed if key(each.name) == key(want.name)]
        extras = [f"[{','.join(sorted(each.extras))}]" * bool(each.extras) for each in here]
        specs = (f"{want.name}{x}{each.specifier}" for each, x in zip(here, extras, strict=True))
        yield from dict.fromkeys(specs) or [want.name]

    def _edit(self, places: dict[str, list[Group]], versions: Versions) -> dict[Path, bytes]:
        files: dict[Path, bytes] = {}
        for name, groups in places.items():
            for group in groups:
                data = files.get(group.path) or self._read(group.path) or b""
                specifier = self._specifier(group, name, versions.get(name, ""))
                files[group.path] = declare(data, group, name, specifier)
        return files

    def _specifier(self, group: Group, name: str, version: str) -> str:
        """A version in the group's own manner: pinned, from this one on, or none."""
        manners = [_manner(each.specifier) for each in group.requirements]
        version = version.partition("+")[0]
        if not version or (manners and manners.count("") > len(manners) / 2):
            return ""
        if group.syntax != "poetry" and manners and set(manners) == {"=="}:
            return f"=={version}"
        oldest = oldest_python(self.manifest.project) or self.installed.python_version
        locked = self.lock is not None and key(name) in self.lock.packages
        if oldest < self.installed.python_version and not locked:
            return ""  # this version may not exist for the project's oldest Python
        return f"^{version}" if group.syntax == "poetry" else f">={version}"

    def _outdates(self, lock: Lock, places: dict[str, list[Group]]) -> bool:
        names = [n for n, groups in places.items() if groups[0].path.name == "pyproject.toml"]
        if names and all(key(name) in lock.packages for name in names):
            self.notes.append(say("deps.lock_was_stale", lock=lock.path.name, tool=lock.tool))
            return False
        return bool(names)

    def _relock(self, old: Lock, places: dict[str, list[Group]]) -> dict[Path, bytes]:
        """Lock once to learn which versions suit the whole project, and again to declare them."""
        root, environment = self.manifest.root, self.chooser.environment
        self._read(old.path)
        bare = self._edit(places, {})
        self.lock, content = relock(old, root, bare, environment)
        lowest = {n: min(self.lock.versions(n), key=Version, default="") for n in places}
        if (files := self._edit(places, lowest)) != bare:
            self.lock, content = relock(old, root, files, environment)
        return {**files, old.path: content}

    def _by_poetry(
        self, files: dict[Path, bytes], places: dict[str, list[Group]], required: bool
    ) -> tuple[Versions, InstallPackages] | None:
        """Poetry installs the whole lock, so it is used where that only adds."""
        if not self._poetry_can_install:
            return None
        project, root = self.manifest.project, self.manifest.root
        groups = [group for each in places.values() for group in each]
        groups += [g for want in self.wants for g, _ in self.manifest.declarations(want.name)]
        named = {g.name for g in groups if {"group", "dependency-groups"} & set(g.keys)}
        install = poetry_install(self.chooser.environment, project, named)
        pyproject = self.manifest.pyproject_path
        try:
            with shadow(root, {pyproject: pyproject.read_bytes(), **files}) as top:
                added = poetry_plan(install, top / os.path.relpath(project, root), self.installed)
            self._refuse_other_sources(list(added))
            if not all(key(want.name) in added for want in self.wants):
                raise DetourError(say("deps.own_index", tool="poetry"))
        except DetourError:
            if required:
                raise
            return None
        return added, install


def _manner(specifier: SpecifierSet) -> str:
    return "".join(each.operator for each in specifier)
