"""Weigh the evidence for each undefined name of a file: one import, or a reason to leave it."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from detour.python.environment import Environment
from detour.python.imports import evidence, well_known
from detour.python.imports.evidence import CUSTOMARY, DEFINED, HISTORY, IMPORTED, SEARCHED, Lead
from detour.python.imports.installed import Answer, Question, ask, declared_packages
from detour.python.imports.loading import breaks_loading, users
from detour.python.imports.modules import INIT, MAX_NEIGHBOURS, Modules
from detour.python.imports.scan import Scan
from detour.python.imports.scopes import Names, Use
from detour.python.imports.spelling import meant_instead
from detour.python.imports.statements import Import
from detour.python.imports.symbols import Symbol, describe, resolve
from detour.python.project import oldest_python
from detour.text import Message, say

_OLD_STYLE = frozenset({*well_known.ABSTRACT.split(), "Dict", "List", "Set", "Tuple", "Type"})


class Choice(NamedTuple):
    imports: tuple[Import, ...]
    typing_only: bool = False


class Match(NamedTuple):
    lead: Lead
    answer: Answer


Meaning = list[Match]  # the ways to import one and the same thing


class Chooser:
    def __init__(
        self,
        modules: Modules,
        file: str,
        names: Names,
        environment: Environment,
        versions: Sequence[Scan] = (),
    ) -> None:
        self._modules, self._file, self._names = modules, file, names
        self._environment, self._versions = environment, versions
        self._drawn_on = evidence.drawn_on(modules, file)
        self._project = modules.root / modules.project(file)

    @cached_property
    def _oldest(self) -> tuple[int, int] | None:
        return oldest_python(self._project)

    def choose(self, wanted: dict[str, list[Use]]) -> dict[str, Choice | Message]:
        matches = self._examine(wanted, {name: self._leads(name, wanted[name]) for name in wanted})
        unmatched = (n for n, uses in wanted.items() if not self._fitting(n, uses, matches[n]))
        if lost := [name for name in unmatched if not meant_instead(name, wanted[name])]:
            declared = declared_packages(self._project)
            leads = {
                n: evidence.from_packages(self._modules, self._file, n, declared) for n in lost
            }
            for name, found in self._examine(wanted, leads).items():
                matches[name] += found
        return {name: self._decide(name, wanted[name], matches[name]) for name in wanted}

    def _leads(self, name: str, uses: Sequence[Use]) -> Iterable[Lead]:
        lines = [self._names.source.line(use.position[0]) for use in uses]
        yield from evidence.from_history(self._versions, name, lines)
        seen = list(evidence.from_other_files(self._modules, self._file, name))
        # The fallbacks inside a compatibility module are no rivals to that module.
        shims = {self._modules.find(self._file, lead.item.module) for lead in seen}
        yield from (lead for lead in seen if lead.when != "maybe" or lead.witness not in shims)
        yield from evidence.from_definitions(self._modules, self._file, name)
        for lead in evidence.from_custom(self._modules, self._file, name, self._oldest):
            # Looking at a module runs it, so one that could not be accepted is left alone.
            if lead.item.name or lead.item.is_standard or _shows_a_module(uses):
                yield lead

    def _examine(
        self, wanted: dict[str, list[Use]], leads: Mapping[str, Iterable[Lead]]
    ) -> dict[str, list[Match]]:
        """Find out what each lead gives, starting the interpreter once for all of them."""
        listed = {name: list(each) for name, each in leads.items()}
        answers: dict[tuple[str, Import], Answer] = {}
        questions: dict[tuple[str, Import], Question] = {}
        for name, lead in [(n, each) for n in listed for each in listed[n]]:
            if (key := (name, lead.item)) in answers or key in questions:
                continue
            target = resolve(self._modules, self._file, lead.item)
            if isinstance(target, Import):
                search = lead.rank == SEARCHED and not target.is_standard
                questions[key] = Question(target, wanted[name], self._is_guess(lead), search)
            elif isinstance(target, Symbol) and (target.file != self._file):
                answers[key] = describe(self._modules, target, wanted[name])
            else:
                compiled = lead.witness and not self._modules.find(self._file, lead.item.module)
                answers[key] = Answer("absent" if compiled else "unnamed")
        answers.update(zip(questions, ask(self._environment, [*questions.values()]), strict=True))
        return {
            name: [_match(lead, answers[name, lead.item]) for lead in listed[name]]
            for name in listed
        }

    def _is_guess(self, lead: Lead) -> bool:
        return lead.rank >= CUSTOMARY and bool(lead.item.name) and not _is_well_known(lead.item)

    def _fitting(self, name: str, uses: Sequence[Use], matches: list[Match]) -> list[Match]:
        found = [each for each in matches if self._is_credible(name, uses, each)]
        # A module may lack a few attributes on this platform or version, if it has the rest.
        spare = len({use.attributes[:2] for use in uses if use.attributes}) // 3
        exact = min((e.lead.rank for e in found if not e.answer.missing), default=SEARCHED)
        return [
            each
            for each in found
            if len(each.answer.missing)
            <= spare * (each.answer.kind == "module" and each.lead.rank <= exact)
        ]

    def _is_credible(self, name: str, uses: Sequence[Use], match: Match) -> bool:
        (item, rank, _, when), answer = match
        if answer.state != "found":
            # The project relies on it, so it counts even where it is not installed.
            checkers_only = all(use.unevaluated for use in uses)
            relied_on = when == "always" or (when == "typing" and checkers_only)
            return (
                answer.state == "absent"
                and rank <= IMPORTED
                and relied_on
                and any(use.attributes or use.role not in ("value", "argument") for use in uses)
            )
        if rank == HISTORY:
            return True
        if answer.kind == "module":
            # Outside a function, a bare `json` cannot be a local variable that was never set.
            in_function = any(use.scope.is_function for use in uses)
            familiar = rank == IMPORTED or item.module in self._drawn_on or name == "json"
            whole = (familiar and not in_function) or name in well_known.PASSED_WHOLE.split()
            listed = whole and not self._names.is_variable(name)
            return listed or (_shows_a_module(uses) and (rank < SEARCHED or not item.is_standard))
        if rank == SEARCHED and not self._is_plausible_find(item):
            return False
        return not name.islower() or self._is_no_variable(name, uses, match)

    def _is_plausible_find(self, item: Import) -> bool:
        parts = item.module.split(".")
        imported = {
            seen.item.module.split(".")[0] for seen in self._modules.scan(self._file).imports
        }
        familiar = parts[0] in imported and not item.is_standard
        return familiar or evidence.is_distinctive(item.name) or item.name.lower() in parts

    def _is_no_variable(self, name: str, uses: Sequence[Use], match: Match) -> bool:
        """A lower-case name may be a variable that was never set, which no import mends."""
        rank, kind = match.lead.rank, match.answer.kind
        roles = {use.role for use in uses if not use.attributes}
        if roles - {"value", "argument", "subscript", "handle"}:
            return True
        if kind == "callable" and any(use.attributes for use in uses):
            return True
        if self._names.is_variable(name):
            return False
        if kind == "value":
            return rank <= CUSTOMARY
        familiar = rank <= DEFINED or match.lead.item.module in self._drawn_on
        return evidence.is_distinctive(name) or (familiar and "argument" in roles)

    def _decide(self, name: str, uses: list[Use], matches: list[Match]) -> Choice | Message:
        place = {"name": name, "file": self._file, "line": min(use.position for use in uses)[0]}
        fitting = self._fitting(name, uses, matches)
        rank = min((each.lead.rank for each in fitting), default=SEARCHED)
        unproven = rank > IMPORTED and all(each.answer.kind != "module" for each in fitting)
        meant = meant_instead(name, uses) or (unproven and _member(name, uses))
        if meant and rank != HISTORY:
            return say("imports.misspelt", **place, meant=meant)
        # A package that the file draws on, and that is not installed, may be the name's home.
        unseen = (e for e in matches if e.answer.state == "absent" and self._is_local([e]))
        if not fitting or (all(self._is_guess(each.lead) for each in fitting) and any(unseen)):
            return _why_none(place, matches)
        if rank > IMPORTED and (rival := self._uninstalled_rival(fitting, matches)):
            statements = {"statement": str(rival), "other": str(fitting[0].lead.item)}
            return say("imports.uninstalled_rival", **place, **statements)
        meanings: dict[object, Meaning] = {}
        for each in fitting:
            meanings.setdefault(each.answer.identity or each.lead.item, []).append(each)
        leaders = self._leaders(list(meanings.values()), rank)
        if len(leaders) > 1:
            options = [f"`{self._spellings(each)[0].lead.item}`" for each in leaders[:4]]
            return say("imports.tie", **place, options=options)
        return self._write(uses, leaders[0]) or say(
            "imports.cycle", **place, statement=str(self._spellings(leaders[0])[0].lead.item)
        )

    def _uninstalled_rival(self, fitting: list[Match], matches: list[Match]) -> Import | None:
        """A package that may be the home of a name which the project also happens to define."""
        if all(each.lead.rank != DEFINED for each in fitting):
            return None
        imports = self._modules.scan(self._file).imports
        needed = {seen.item.module for seen in imports if seen.when == "always"}
        for (item, rank, _, _), answer in matches:
            if answer.state == "absent" and not item.is_standard:
                declared = not item.name and item.module in declared_packages(self._project)
                if rank <= IMPORTED or item.module in needed or declared:
                    return item
        return None

    def _leaders(self, meanings: list[Meaning], rank: int) -> list[Meaning]:
        """The meaning with the best evidence, and any that is too close to rule out."""
        best = [each for each in meanings if _rank(each) == rank]
        if rank == HISTORY:
            return best
        # Taking one module from a package says nothing of where the next one comes from.
        local = [e for e in meanings if self._is_local(e) and e[0].answer.kind != "module"]
        if settled := [each for each in best if each in local]:
            guessed = all(self._is_guess(each.lead) for each in settled[0])
            # Nearly every file draws on `typing`, also one that takes this name from a shim.
            weak = settled[0][0].lead.item.module == "typing"
            shimmed = weak and any(
                each[0].answer.kind == "value" for each in best if each not in settled
            )
            if guessed or shimmed:
                return best
            # A project's own `sleep` or `unquote` does not rule out the well-known one.
            others = (each for each in meanings if each not in settled and each in best + local)
            own = not settled[0][0].lead.item.is_standard
            return settled + [each for each in others if own and _is_well_known(each[0].lead.item)]
        if rank == DEFINED and best[0][0].answer.kind == "value":
            return meanings  # an alias or a variable that no other file imports is weak evidence
        kind = best[0][0].answer.kind
        rivals = [
            each for each in meanings if _rank(each) == DEFINED and each[0].answer.kind == kind
        ]
        return best + [each for each in meanings if each not in best and each in local + rivals]

    def _is_local(self, meaning: Meaning) -> bool:
        return any(
            each.lead.item.name and each.lead.item.module in self._drawn_on for each in meaning
        )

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
                item.module in self._drawn_on and bool(self._modules.find(self._file, item.module)),
                sum(self._modules.top_package(each) == package for each in witnesses),
                -match.lead.rank,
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
        return (self._oldest is not None and self._oldest < (3, 9)) == (item.module == "typing")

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
        whens = {each.lead.when for each in meaning if each.lead.rank == _rank(meaning)}
        if _rank(meaning) == HISTORY or meaning[0].answer.state == "absent":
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


def _match(lead: Lead, answer: Answer) -> Match:
    if lead.rank == SEARCHED and answer.module:
        lead = lead._replace(item=lead.item._replace(module=answer.module))
    return Match(lead, answer)


def _is_well_known(item: Import) -> bool:
    return item._replace(alias="") in well_known.standard_imports(item.name, None)


def _rank(meaning: Meaning) -> int:
    return min(each.lead.rank for each in meaning)


def _shows_a_module(uses: Sequence[Use]) -> bool:
    return any(use.attributes or use.role == "handle" for use in uses)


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
