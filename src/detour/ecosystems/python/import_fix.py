"""import-fix: add the import that an undefined name needs, or follow a name that has moved."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from detour.core.model import Finding
from detour.core.shell import commands
from detour.core.tools import tool
from detour.ecosystems.python.environment import Environment, find_environment
from detour.ecosystems.python.imports import moved
from detour.ecosystems.python.imports.choosing import Choice, Chooser
from detour.ecosystems.python.imports.evidence import Site
from detour.ecosystems.python.imports.history import earlier_versions
from detour.ecosystems.python.imports.installed import Question, ask
from detour.ecosystems.python.imports.loading import reachable
from detour.ecosystems.python.imports.modules import Modules, is_test
from detour.ecosystems.python.imports.placement import add_imports
from detour.ecosystems.python.imports.scan import Scan
from detour.ecosystems.python.imports.scopes import Names, Use, may_have_undefined
from detour.ecosystems.python.imports.sorting import keep_sorted
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.installed_copy import for_installed_copy, rebuilt_from
from detour.ecosystems.python.moved_module import for_moved_module
from detour.ecosystems.python.source import Source, SourceError
from detour.fix.derived import is_generated
from detour.fix.files import WriteFile
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.text import Message, say

MAX_NAMES = 60  # undefined names weighed in one file
MAX_FILES = 200  # files mended in one attempt
LOOK_AHEAD = 0.5  # seconds of CPU spent looking for the same fault in unreported files
_MAX_SHOWN = 3
_SILENCED = re.compile(r"# *(?:noqa|type: *ignore|pyright: *ignore|pylint: *disable)")


def propose(situation: Situation) -> Proposal:
    findings = [each for each in situation.of_kind("missing-import") if each.name.isidentifier()]
    if not findings:
        return None
    if in_the_way := for_installed_copy(situation, findings):
        return in_the_way
    plan = _Plan(situation)
    reported = plan.sort_out(findings)
    for file in list(reported)[:MAX_FILES]:
        plan.mend(file, reported[file])
    if not plan.fixed:
        followed = for_moved_module(situation, [each for each in findings if each.origin])
        return followed or (Decline(plan.reasons[0]) if plan.reasons else None)
    if any(tool(each.tool).stops_early for each in plan.fixed):
        for file in plan.hidden_faults([*reported, *plan.edited])[:MAX_FILES]:
            plan.mend(file, {})
    return plan.as_fix()


class _Plan:
    """The edits so far, and the reasons for what is left."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.modules = situation, Modules(situation.worktree)
        self.edited: dict[str, Source] = {}
        self.added: dict[str, list[Import]] = {}
        self.fixed: list[Finding] = []
        self.reasons: list[Message] = []
        self._environments: dict[str, Environment] = {}
        self._examined: dict[str, Names] = {}

    def environment(self, file: str) -> Environment:
        situation, project = self.situation, self.modules.project(file)
        if project not in self._environments:
            # With no Python in sight, Detour's own still knows the standard library.
            own = Environment(Path(sys.executable), "isolated", situation.cwd, situation.env)
            self._environments[project] = find_environment(situation, situation.root / file) or own
        return self._environments[project]

    def names(self, file: str) -> Names:
        if file not in self._examined:
            self._examined[file] = Names(self.source(file))
        return self._examined[file]

    def source(self, file: str) -> Source:
        known = self.edited.get(file) or self.modules.source(file)
        return known or Source.read(self.situation.root / file)  # which says what is wrong

    def sort_out(self, findings: list[Finding]) -> dict[str, dict[str, list[Finding]]]:
        """Per file, the findings for each undefined name. Names that moved are followed here."""
        alike: dict[tuple[str, str, str], list[Finding]] = {}
        for finding in findings:
            alike.setdefault((finding.path, finding.origin, finding.name), []).append(finding)
        reported: dict[str, dict[str, list[Finding]]] = {}
        for (printed, origin, name), group in alike.items():
            path = self.situation.locate(printed) or rebuilt_from(self.situation, group[0])
            file = self.modules.file_of(path) if path else ""
            try:
                files = self._lacking(file, group) if origin else self._using(file, group[0])
            except SourceError as error:
                self.reasons.append(error.message)
                continue
            for each in files:
                reported.setdefault(each, {}).setdefault(name, []).extend(group)
        return reported

    def _using(self, file: str, finding: Finding) -> list[str]:
        if file.endswith(".ipynb"):  # whose JSON would parse as Python
            self.reasons.append(say("imports.notebook", name=finding.name, file=file))
            return []
        if file:
            return [file]
        # A report may name no file, and an annotation is evaluated far from where it is written.
        unplaced = not finding.path or finding.path.startswith("<")
        holders = self.modules.containing(finding.name, "") if unplaced else ()
        suspects = self._suspects(holders, time.process_time() + LOOK_AHEAD, finding.name)
        if not (files := [each for each in suspects if finding.name in self.names(each).undefined]):
            self.reasons.append(say("imports.unplaced", name=finding.name))
        return files

    def _lacking(self, file: str, group: list[Finding]) -> list[str]:
        """For "cannot import name": the module, if it has itself lost the import of that name."""
        origin, name = group[0].origin, group[0].name
        if group[0].code == "AttributeError":
            self._add_submodule(file, group)
            return []
        home = moved.origin_of(self.modules, file, origin, name)
        if home and self.modules.source(home) and name in self.names(home).undefined:
            return [home]
        moves = moved.follow(self.modules, file, origin, name)
        if isinstance(moves, Message):
            self.reasons.append(moves)
            return []
        for each, pairs in moves.items():
            for old, new in pairs:
                self.edited[each] = moved.move(self.source(each), old, new, self.modules.own(each))
                self.added.setdefault(each, []).append(new)
            self._examined.pop(each, None)
        self.fixed += group
        return []

    def _add_submodule(self, file: str, group: list[Finding]) -> None:
        """`import urllib` does not load `urllib.request`."""
        origin, name = group[0].origin, group[0].name
        item = Import(f"{origin}.{name}")
        imports = (seen.item for seen in self.modules.scan(file).imports)
        has_package = any(not each.name and each.bound == item.bound for each in imports)
        is_foreign = has_package and not self.modules.find(file, origin)
        if is_foreign and ask(self.environment(file), [Question(item)])[0].state == "found":
            self._write(file, [Choice((item,))])
            self.fixed += group
        else:
            self.reasons.append(say("imports.not_in_package", name=name, origin=origin))

    def mend(self, file: str, reported: dict[str, list[Finding]]) -> None:
        try:
            names = self.names(file)
            wanted = self._wanted(file, names, reported)
            versions = earlier_versions(self.situation.root, file) if wanted else []
            site = Site(self.modules, file, names)
            choices = Chooser(site, self.environment(file), versions).choose(wanted)
            # Other names ride along with a repair; alone they would not cure the failure.
            if not reported or any(isinstance(choices.get(name), Choice) for name in reported):
                self._write(file, [each for each in choices.values() if isinstance(each, Choice)])
        except SourceError as error:
            self.reasons.append(error.message)
            return
        for name, choice in choices.items():
            if isinstance(choice, Choice):
                self.fixed += reported.get(name, ())
            elif name in reported:
                self.reasons.append(choice)

    def _wanted(
        self, file: str, names: Names, reported: dict[str, list[Finding]]
    ) -> dict[str, list[Use]]:
        wanted = {}
        for name, (finding, *_) in reported.items():
            if uses := names.undefined.get(name) or _seen_by_checker(names, finding):
                if finding.code == "NameError":  # so something evaluated it, annotation or not
                    uses = [use._replace(unevaluated=False) for use in uses]
                wanted[name] = uses
            else:
                self.reasons.append(_why_defined(file, names, finding))
        for name, uses in names.undefined.items() if not names.is_open else ():
            evaluated = reported or not all(use.unevaluated for use in uses)
            if evaluated and not all(_is_deliberate(names, use) for use in uses):
                wanted.setdefault(name, uses)
        return dict(list(wanted.items())[:MAX_NAMES])

    def _write(self, file: str, choices: list[Choice]) -> None:
        if choices:
            source, own = self.source(file), self.modules.own(file)
            if is_generated(source.data):
                raise SourceError(say("toolchains.derived", file=file))
            for imports, typing_only in sorted(choices, key=lambda each: each.typing_only):
                source = add_imports(source, imports, own, typing_only=typing_only)
            self.edited[file] = source
            self.added.setdefault(file, []).extend(i for each in choices for i in each.imports)

    def hidden_faults(self, known: list[str]) -> list[str]:
        """Other files that the step loads, whose undefined names the first traceback hid."""
        deadline = time.process_time() + LOOK_AHEAD
        files = reachable(self.modules, [*known, *self._entry_points()])
        return list(self._suspects((each for each in files if each not in known), deadline))

    def _suspects(self, files: Iterable[str], deadline: float, name: str = "") -> Iterator[str]:
        for file in files:
            if time.process_time() > deadline:
                return
            scan = self.modules.scan(file)
            if name and any(seen.item.bound == name for seen in scan.imports):
                continue
            if may_have_undefined(scan.data) and self.modules.source(file):
                yield file

    def _entry_points(self) -> Iterator[str]:
        """The files that the command names; for a test run, the tests under what it names."""
        situation = self.situation
        words = [word for each in commands(situation.failure.command) for word in each.argv]
        printed = (*words, *(finding.test for finding in situation.findings))
        paths = (situation.locate(each.partition("::")[0]) for each in printed if ".py" in each)
        yield from (self.modules.file_of(path) for path in paths if path)
        yield from filter(
            None,
            (
                self.modules.find("", word)
                for word in words
                if word.isidentifier() or "." in word[1:]
            ),
        )
        testing = any(each.test or each.tool == "pytest" for each in situation.findings)
        if testing and not any(".py" in word for word in words[1:]):
            folders = [
                situation.cwd / word for word in words[1:] if os.path.isdir(situation.cwd / word)
            ]
            scope = tuple(f"{folder}/" for folder in folders or [situation.cwd])
            tests = filter(is_test, self.modules.files)
            yield from (file for file in tests if f"{situation.root}/{file}".startswith(scope))

    def as_fix(self) -> Fix:
        actions = []
        for file, source in self.edited.items():
            before = self.modules.source(file) or source
            after = keep_sorted(self.situation, before, source)
            actions.append(WriteFile(before.path, before.data, after.data))
        parts = [
            say(
                "imports.add",
                statements=[f"`{item}`" for item in items[:_MAX_SHOWN]]
                + ["..."] * (len(items) > _MAX_SHOWN),
                file=file,
            )
            for file, items in self.added.items()
        ]
        summary = parts[0]
        if len(parts) > 1:
            summary = say("imports.add_more", first=parts[0], count=len(parts) - 1)
        findings = tuple(self.fixed)
        return Fix(
            summary, tuple(actions), findings, self._check, leaves=tuple(self.reasons[:_MAX_SHOWN])
        )

    def _check(self) -> Message | None:
        """The files on disk define the names, and the interpreter can import what they now ask."""
        for file, items in self.added.items():
            undefined = Names(Source.read(self.situation.root / file)).undefined
            if left := [item.bound for item in items if item.bound in undefined]:
                return say("imports.still_undefined", name=left[0], file=file)
            foreign = [item for item in items if not self.modules.find(file, item.module)]
            answers = ask(self.environment(file), [Question(item) for item in foreign])
            for item, answer in zip(foreign, answers, strict=True):
                if answer.state == "unnamed":
                    return say("imports.does_not_load", statement=str(item))
        return None


def _is_deliberate(names: Names, use: Use) -> bool:
    return use.guarded or _SILENCED.search(names.source.line(use.position[0])) is not None


def _seen_by_checker(names: Names, finding: Finding) -> list[Use]:
    """A checker also reads types in places that are only comments or strings to Python."""
    line = names.source.line(finding.line)
    found = re.search(rf"(?<![\w.]){finding.name}\b((?:\.\w+)*)", line)
    if not found or finding.code == "NameError" or names.is_bound_anywhere(finding.name):
        return []
    attributes = tuple(found[1].split(".")[1:])
    return [Use((finding.line, found.start()), names.module, "type", attributes, unevaluated=True)]


def _why_defined(file: str, names: Names, finding: Finding) -> Message:
    binding = names.module.bindings.get(finding.name)
    if binding and binding.binder == "typing import":
        return say("imports.typing_only", name=finding.name, file=file)
    imports = Scan(names.source.data).imports
    if any(seen.item.bound == finding.name and seen.when == "maybe" for seen in imports):
        return say("imports.conditional", name=finding.name, file=file)
    if names.is_bound_anywhere(finding.name):
        return say("imports.too_late", name=finding.name, file=file)
    return say("imports.not_used", name=finding.name, file=file)
