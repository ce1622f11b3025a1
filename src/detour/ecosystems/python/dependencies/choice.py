"""From a missing module to the one distribution that the evidence points at."""

import difflib
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from detour.core.errors import DetourError
from detour.core.slips import near_names
from detour.ecosystems.python.dependencies import well_known
from detour.ecosystems.python.dependencies.groups import Purpose
from detour.ecosystems.python.dependencies.installed import Installed
from detour.ecosystems.python.dependencies.installer import Installer, choose_installer
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key, parse_requirement
from detour.ecosystems.python.dependencies.retired import retired
from detour.ecosystems.python.dependencies.usage import Usage
from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.project import nearest_project
from detour.text import Message, say

MAX_WHEELS_OPENED = 12  # per module whose distribution has to be discovered


class Want(NamedTuple):
    """A distribution to install."""

    name: str
    purpose: Purpose | None  # None: another package needs it, so the project does not declare it
    module: str = ""  # what has to be importable afterwards


def own_places(usage: Usage, manifest: Manifest, module: str, importer: Path | None) -> list[Path]:
    """The project's own modules of this name. A declared package outweighs a stray namesake."""
    places = usage.own(module, importer)
    top = module.partition(".")[0]
    if manifest.known_names.isdisjoint(map(key, well_known.PROVIDERS.get(top, (top,)))):
        return places
    return [
        path
        for path in places
        if path.parent.name in ("src", "lib")
        or nearest_project(path.parent, usage.root) == path.parent
    ]


def _absent_submodule(folder: Path, module: str, shown: Path) -> Message | None:
    """Where the package is there, and the part asked for is not."""
    for part in module.split(".")[1:]:
        if not folder.is_dir():
            return None
        names = {each.name.partition(".")[0] for each in folder.iterdir()}
        if part not in names:
            near = near_names(part.removeprefix("test_"), (n.removeprefix("test_") for n in names))
            meant = [f"`{n}`" for n in sorted(names) if n.removeprefix("test_") in near]
            if meant:
                return say("near.module", folder=shown, name=part, names=meant)
            # Installing the project may build or generate any module but a test.
            is_test = part.startswith("test")
            return say("near.no_module", folder=shown, name=part) if is_test else None
        folder, shown = folder / part, shown / part
    return None


class Chooser:
    def __init__(
        self,
        environment: Environment,
        installed: Installed,
        manifest: Manifest,
        usage: Usage,
        configured: Mapping[str, str],
    ) -> None:
        self.environment, self.installed, self.manifest = environment, installed, manifest
        self.usage, self.configured = usage, configured
        self.may_download = False
        self.unopened: dict[str, list[str]] = {}  # until then: the wheels that may hold a module

    @cached_property
    def installer(self) -> Installer:
        return choose_installer(self.environment, self.installed, self.manifest)

    @cached_property
    def _unmet(self) -> set[str]:
        return {key(each.name) for each in (*self.installed.unmet(), *self.by_extras)}

    @cached_property
    def by_extras(self) -> list[Requirement]:
        declared = (each for group in self.manifest.all_groups for each in group.requirements)
        return self.installed.for_extras(declared)

    def for_module(self, module: str, importer: Path | None, otherwise: Purpose) -> Want:
        """`otherwise` is the purpose where no file of the project imports the module."""
        self._refuse_own(module, own_places(self.usage, self.manifest, module, importer))
        name, provided = self._provider(module, importer)
        if key(name) in self.installed.versions:
            raise DetourError(say("deps.already_installed", name=name, module=module))
        purpose = self.usage.purpose_for(provided)
        if purpose is None and key(name) not in self._unmet:
            purpose = otherwise
        if purpose == "runtime" and key(name).startswith("pytest"):
            purpose = "test"  # a project's own pytest plug-in is only loaded by pytest
        return Want(name, purpose, provided)

    def for_stubs(self, module: str) -> Want:
        prefix = well_known.known_prefix(module) or module.partition(".")[0]
        owners = {key(name) for name in well_known.PROVIDERS.get(prefix, (prefix,))}
        known = [names for owner, names in well_known.STUBS.items() if key(owner) in owners]
        forms = ("types-{}", "{}-stubs")
        declared = self._declared(form.format(each) for form in forms for each in sorted(owners))
        if not declared and not known:
            raise DetourError(say("deps.no_stubs", module=module))
        return self.for_distribution((declared or known[0])[0], "typing")

    def for_option(self, option: str) -> Want:
        names = well_known.plugins_for(option)
        plugins = {name for each in well_known.PYTEST_OPTIONS.values() for name in each}
        if not names and key(option) in plugins | self.manifest.known_names:
            names = (option,)  # as `required_plugins` names it
        names = self._declared(names) or names
        if len(names) != 1:
            raise DetourError(
                say("deps.two_candidates", module=option, names=names)
                if names
                else say("deps.unknown_option", option=option)
            )
        return self.for_distribution(names[0], "test")

    def for_distribution(self, name: str, purpose: Purpose) -> Want:
        if key(name) in self.installed.versions:
            raise DetourError(say("deps.installed_but_unused", name=name))
        return Want(name, purpose)

    def named_prefix(self, module: str) -> str | None:
        """The start of a dotted name that the settings, the table or a declaration knows."""
        prefixes = well_known.prefixes(module)
        configured = (each for each in reversed(prefixes) if each in self.configured)
        declared = (each for each in reversed(prefixes) if key(each) in self.manifest.known_names)
        return next(configured, None) or well_known.known_prefix(module) or next(declared, None)

    def _refuse_own(self, module: str, paths: Sequence[Path]) -> None:
        if paths:
            path = paths[0].relative_to(self.manifest.root)
            if len(paths) == 1 and (absent := _absent_submodule(paths[0], module, path)):
                raise DetourError(absent)
            raise DetourError(say("deps.own_module", module=module, path=path))

    def _declared(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if key(name) in self.manifest.known_names)

    def _provider(self, module: str, importer: Path | None) -> tuple[str, str]:
        """The distribution, and the start of `module` that it provides."""
        prefixes = well_known.prefixes(module)
        for prefix in reversed(prefixes):
            if name := self.configured.get(prefix):
                if not (parsed := parse_requirement(name)) or parsed.name != name:
                    raise DetourError(say("deps.bad_name", name=name, module=prefix))
                return name, prefix
        provided = well_known.known_prefix(module) or prefixes[0]
        known = well_known.PROVIDERS.get(provided, ())
        if declared := self._declared(known):
            return self._only(declared, provided), provided
        absent = (self.manifest.known_names | self._unmet) - self.installed.versions.keys()
        for prefix in reversed(prefixes):  # `acme.billing` is in acme-billing, if there is one
            if key(prefix) in absent:
                return key(prefix), prefix
        if advice := retired(module, self.installed.python_version):
            raise DetourError(advice)
        if prefixes[0] in sys.stdlib_module_names:
            raise DetourError(say("deps.standard_library", module=prefixes[0]))
        if opened := self._by_opening_wheels(provided, known):
            return self._only(opened, provided), provided
        self._refuse_own(module, self.usage.own_folders(module))
        self._refuse_own(module, self.usage.meant_inside_a_package(module, importer))
        if not known:
            raise DetourError(say("deps.unknown_module", module=provided))
        present = [name for name in known if key(name) in self.installed.versions]
        candidates = known if provided in well_known.CONTESTED else known[:1]
        return self._only(present[:1] or candidates, provided), provided

    def _only(self, names: Sequence[str], module: str) -> str:
        """The one name left once those declared for other platforms are set aside."""
        here = [
            name
            for name in names
            if any(self.installed.applies(each) for _, each in self.manifest.declarations(name))
        ]
        if len(here or names) > 1:
            raise DetourError(say("deps.two_candidates", module=module, names=here or names))
        return (here or names)[0]

    def _by_opening_wheels(self, module: str, known: Sequence[str]) -> list[str]:
        """Declared distributions that are missing, and turn out to hold `module`."""
        if self.manifest.index_keeper not in ("", "uv"):
            return []
        manifest, word = self.manifest, key(module)
        purposes = {"runtime", "other", "dev", self.usage.purpose_for(module)}
        likely = {name for g in manifest.all_groups if g.purpose in purposes for name in g.names}
        missing = manifest.known_names | self._unmet
        missing -= {*self.installed.versions, *manifest.not_from_an_index}
        words = (word, *map(key, known))
        candidates = {name for name in missing if any(each in name for each in words)}
        if not known:
            spoken_for = {key(name) for names in well_known.PROVIDERS.values() for name in names}
            candidates |= missing & (likely | self._unmet) - spoken_for

        def unlikeness(name: str) -> tuple[float, str]:
            return -difflib.SequenceMatcher(None, name, word).ratio(), name

        nearest = sorted(candidates, key=unlikeness)[:MAX_WHEELS_OPENED]
        if nearest and not self.may_download:
            self.unopened[module] = nearest
            return []
        return [name for name in nearest if self.installer.provides(self._spec(name), module)]

    def _spec(self, name: str) -> str:
        declared = (each for _, each in self.manifest.declarations(name))
        return name + next((str(r.specifier) for r in declared if self.installed.applies(r)), "")
