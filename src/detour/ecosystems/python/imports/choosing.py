"""Weigh the evidence for each undefined name of a file: one import, or a reason to leave it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.imports import aliases, evidence, rivals, well_known
from detour.ecosystems.python.imports.evidence import (
    CUSTOMARY,
    HISTORY,
    IMPORTED,
    SEARCHED,
    Lead,
    Site,
)
from detour.ecosystems.python.imports.fitting import fitting, shows_a_module
from detour.ecosystems.python.imports.loading import breaks_loading, users
from detour.ecosystems.python.imports.matches import Match, Meaning, examine, is_guess, rank_of
from detour.ecosystems.python.imports.modules import INIT, MAX_NEIGHBOURS
from detour.ecosystems.python.imports.scan import Scan
from detour.ecosystems.python.imports.scopes import Use
from detour.ecosystems.python.imports.spelling import meant_instead
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.imports.successors import in_place_of
from detour.text import Message, say

_OLD_STYLE = frozenset({*well_known.ABSTRACT.split(), "Dict", "List", "Set", "Tuple", "Type"})


class Choice(NamedTuple):
    imports: tuple[Import, ...]
    typing_only: bool = False


class Chooser:
    def __init__(self, site: Site, environment: Environment, versions: Sequence[Scan]) -> None:
        self._site, self._environment, self._versions = site, environment, versions
        self._modules, self._file, self._names = site.modules, site.file, site.names

    def choose(self, wanted: dict[str, list[Use]]) -> dict[str, Choice | Message]:
        site = self._site
        matches: dict[str, list[Match]] = {name: [] for name in wanted}

        def follow(leads: Iterable[Lead]) -> None:
            for match in examine(site, self._environment, wanted, leads):
                matches[match.lead.item.bound].append(match)

        follow(lead for name, uses in wanted.items() for lead in self._leads(name, uses))
        lost = [
            name
            for name, uses in wanted.items()
            if not fitting(site, uses, matches[name]) and not meant_instead(name, uses)
        ]
        follow(
            Lead(Import(home, name), SEARCHED) for name in lost for home in site.project_packages
        )
        return {name: self._decide(name, uses, matches[name]) for name, uses in wanted.items()}

    def _leads(self, name: str, uses: Sequence[Use]) -> Iterator[Lead]:
        site = self._site
        lines = [self._names.source.line(use.position[0]) for use in uses]
        yield from evidence.from_history(self._versions, name, lines)
        yield from evidence.from_other_files(site, name)
        yield from evidence.from_definitions(site, name)
        for lead in (*evidence.from_custom(site, name), *aliases.from_habit(site, name)):
            # Looking at a module runs it, so one that could not be accepted is left alone.
            acceptable = lead.item.name or lead.item.is_standard or shows_a_module(uses)
            if acceptable and not well_known.is_too_new(lead.item, site.oldest_python):
                yield lead
        if rivals.has_many_homes(name):
            yield from (Lead(Import(package, name), SEARCHED) for package in site.packages)

    def _decide(self, name: str, uses: list[Use], matches: list[Match]) -> Choice | Message:
        site = self._site
        place = {"name": name, "file": self._file, "line": min(use.position for use in uses)[0]}
        fits = fitting(site, uses, matches)
        meant = self._slip_for(name, uses, fits)
        if (meant or not fits) and (renamed := self._renamed(name, meant)):
            return renamed
        if meant:
            return say("imports.misspelt", **place, meant=meant)
        if not fits or (all(map(self._is_remote, fits)) and self._is_blind(uses, matches)):
            return _why_none(place, matches)
        if rival := rivals.uninstalled_rival(site, fits, matches):
            statements = {"statement": str(rival), "other": str(fits[0].lead.item)}
            return say("imports.uninstalled_rival", **place, **statements)
        leaders = rivals.leaders(site, fits)
        options = [str(self._spellings(each)[0].lead.item) for each in leaders[:4]]
        if len(leaders) > 1:
            return say("imports.tie", **place, options=[f"`{each}`" for each in options])
        return self._write(uses, leaders[0]) or say("imports.cycle", **place, statement=options[0])

    def _renamed(self, name: str, meant: str | None) -> Message | None:
        tree, near = self._names.source.tree, [meant] if meant else []
        return in_place_of(name, self._file, tree, self._versions, near)

    def _is_remote(self, match: Match) -> bool:
        """A guess, or from a package that only other files use."""
        item, site = match.lead.item, self._site
        is_package = (
            item.name and not item.is_standard and not site.modules.find(site.file, item.module)
        )
        unused = is_package and item.module.partition(".")[0] not in site.packages
        return is_guess(match.lead) or bool(unused and match.lead.rank > HISTORY)

    def _is_blind(self, uses: Sequence[Use], matches: Sequence[Match]) -> bool:
        """Whether a package that the file draws on, and that may be the name's home, is absent."""
        whens = ("always", "typing") if all(use.unevaluated for use in uses) else ("always",)
        imports = self._modules.scan(self._file).imports
        homes = {seen.item.module for seen in imports if seen.item.name and seen.when in whens}
        absent = (each.lead.item for each in matches if each.answer.state == "absent")
        return any(item.name and item.module in homes for item in absent)

    def _slip_for(self, name: str, uses: Sequence[Use], fits: Sequence[Match]) -> str | None:
        rank = rank_of(fits) if fits else SEARCHED
        if rank == HISTORY:
            return None
        if meant := meant_instead(name, uses):
            # Nobody makes one slip twice, into a name that can be imported, yet spells it too.
            repeated = len({use.position[0] for use in uses}) > 1 and rank <= CUSTOMARY
            # Nor into a standard module that has the very attribute, as `re.search` beside `res`.
            is_standard = any(each.is_module and each.lead.item.is_standard for each in fits)
            fitted = is_standard and all(use.attributes for use in uses)
            return None if (repeated or fitted) and self._names.is_used(meant) else meant
        proven = rank == IMPORTED or any(each.is_module for each in fits)
        return None if proven else _member(name, uses)

    def _spellings(self, meaning: Meaning) -> list[Match]:
        """The ways to write an import, in the order that this file would prefer."""
        package = self._modules.top_package(self._file)

        def preference(match: Match) -> tuple[int, ...]:
            item = match.lead.item
            same = [each.lead for each in meaning if each.lead.item == item]
            witnesses = [lead.witness for lead in same if lead.witness]
            return (
                any(lead.rank == HISTORY for lead in same),
                self._habit(item),
                item.module in self._site.drawn_on
                and bool(self._modules.find(self._file, item.module)),
                sum(self._modules.top_package(each) == package for each in witnesses),
                -match.lead.rank,
                item.module.partition(".")[0] in self._site.packages,
                0 if item.is_standard or package else -item.module.count("."),
                len(witnesses),
            )

        firsts: dict[Import, Match] = {}
        for each in meaning:
            firsts.setdefault(each.lead.item, each)
        return sorted(firsts.values(), key=preference, reverse=True)

    def _habit(self, item: Import) -> int:
        """`Iterable` and its like are in two modules; a project keeps to one."""
        if item.name not in _OLD_STYLE or item.module not in ("typing", "collections.abc"):
            return 0
        near = islice(self._modules.nearest(self._file), MAX_NEIGHBOURS)
        for files in ([self._file], near):
            seen = (each.item for file in files for each in self._modules.scan(file).imports)
            homes = [each.module for each in seen if each.name in _OLD_STYLE]
            if lead := homes.count("typing") - homes.count("collections.abc"):
                return (lead > 0) == (item.module == "typing")
        oldest = self._site.oldest_python
        return (oldest is not None and oldest < (3, 9)) == (item.module == "typing")

    def _write(self, uses: Sequence[Use], meaning: Meaning) -> Choice | None:
        options = [_statements(each) for each in self._spellings(meaning)]
        unevaluated = all(use.unevaluated for use in uses)
        if unevaluated and self._belongs_to_checkers(meaning, options[0][0]):
            return Choice(options[0], typing_only=True)
        for imports in options:
            if not any(breaks_loading(self._modules, self._file, item) for item in imports):
                return Choice(imports)
        return Choice(options[0], typing_only=True) if unevaluated else None

    def _belongs_to_checkers(self, meaning: Meaning, item: Import) -> bool:
        whens = {each.lead.when for each in meaning if each.lead.rank == rank_of(meaning)}
        if rank_of(meaning) == HISTORY or meaning[0].answer.state == "absent":
            return whens == {"typing"}
        imports = self._modules.scan(self._file).imports
        beside = {seen.when for seen in imports if seen.item.module == item.module}
        if "always" in beside or item.module == "typing" or self._names.may_read_annotations:
            return False
        usual = whens == {"typing"} or any(seen.when == "typing" for seen in imports)
        return usual and not self._is_exported(item.bound)

    def _is_exported(self, name: str) -> bool:
        listed = self._file.endswith(INIT) or "__all__" in self._names.module.bindings
        quoted = any(f"{mark}{name}{mark}" in self._names.source.text for mark in "'\"")
        return (listed and quoted) or any(users(self._modules, self._file, name))


def _statements(match: Match) -> tuple[Import, ...]:
    """`importlib.util.find_spec` needs `import importlib.util`."""
    item, needs = match.lead.item, match.answer.needs
    if item.name or item.alias or not needs:
        return (item,)
    return tuple(Import(item.module + path) for path in needs)


def _member(name: str, uses: Sequence[Use]) -> str | None:
    """`self.name`, if every use is in a method of a class that has it."""
    for use in uses:
        method, owner = use.scope, use.scope.parent
        inside = owner and isinstance(owner.node, ast.ClassDef) and name in owner.bindings
        if not inside or getattr(method.node, "name", name) == name:
            return None
    return f"self.{name}"


def _why_none(place: dict[str, object], matches: Sequence[Match]) -> Message:
    for lead, answer in matches:
        if answer.missing and (answer.kind == "module" or not lead.item.bound.islower()):
            return say(
                "imports.lacks", **place, statement=str(lead.item), missing=answer.missing[0]
            )
        named = lead.rank <= IMPORTED or (len(lead.item.bound) > 1 and lead.item.alias)
        if answer.state == "absent" and named and not lead.item.is_standard:
            return say("imports.not_installed", **place, statement=str(lead.item))
    for lead, answer in matches:
        if answer.state == "found" and answer.kind == "module" and lead.rank < SEARCHED:
            return say("imports.module_or_variable", **place, statement=str(lead.item))
    return say("imports.unknown", **place)
