"""Try the best remaining annotation for every gap at once; keep those that the checker accepts."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.python.annotations.checker import Checker, CheckerError, Report
from detour.ecosystems.python.annotations.codebase import Codebase, Unit
from detour.ecosystems.python.annotations.gaps import (
    BAD_ASSIGNMENT,
    BAD_DEFAULT,
    INCOMPLETE,
    Gap,
    find_gaps,
)
from detour.ecosystems.python.annotations.oracle import CHECK_EVERY_BODY, Oracle
from detour.ecosystems.python.annotations.spelling import Spelling, Style
from detour.ecosystems.python.annotations.syntax import empty_container
from detour.ecosystems.python.annotations.writing import candidates, written
from detour.ecosystems.python.source import Function, Source, SourceError, first_line, last_line

MAX_RUNS = 40  # of the checker, in search of annotations
MAX_TRIES = 6  # annotations for one gap
_FEW_GAPS = 8  # with more, some first choice is usually wrong


class Error(NamedTuple):
    """An error without its line, which a new import would shift."""

    path: Path
    scope: str
    code: str
    message: str


class Solver:
    def __init__(
        self, checker: Checker, codebase: Codebase, oldest: tuple[int, int], scratch: Path
    ) -> None:
        self.checker, self._codebase, self._scratch = checker, codebase, scratch
        self._oldest = oldest
        self._styles: dict[Unit, Style] = {}
        self._oracle = Oracle(checker.dialect)
        self._answered: dict[frozenset[tuple[Path, bytes]], list[Report]] = {}
        self._tried: dict[Gap, set[str]] = {}
        self.chosen: dict[Gap, Spelling] = {}
        self.lacking: list[Gap] = []  # those for which nothing was accepted
        self.objections: dict[Gap, tuple[str, str]] = {}  # the best annotation, and why it failed
        self.remaining: Counter[Error] = Counter()  # what the checker says of the chosen ones

    def solve(self, gaps: list[Gap]) -> None:
        gaps = [*gaps, *self._hidden_variables(gaps)]
        self._tried = {gap: set() for gap in gaps}
        if len(gaps) <= _FEW_GAPS:
            self._try_first_choices()
        while self._runs < MAX_RUNS and (trials := self._next_trials()):
            self._judge(trials)
        self.lacking = self._unfilled
        self._drop_unfinished()
        self.remaining = self._attempt(self.chosen)

    def _try_first_choices(self) -> None:
        """Build each annotation on the earlier ones, and have a single run judge them all."""
        while trials := self._next_trials():
            self._choose(self.chosen | trials)
        if self._faults(self.chosen):
            self._choose({})

    def _choose(self, chosen: dict[Gap, Spelling]) -> None:
        self.chosen = chosen
        self._oracle = Oracle(self.checker.dialect)  # its answers depend on them

    @property
    def _unfilled(self) -> list[Gap]:
        return [gap for gap in self._tried if gap not in self.chosen]

    @property
    def _runs(self) -> int:
        return len(self._answered)

    def _caused(self, chosen: Mapping[Gap, Spelling]) -> list[Error]:
        errors = self._attempt(chosen)
        return list(errors - self._attempt({})) if errors else []

    def _faults(self, chosen: Mapping[Gap, Spelling]) -> list[Error]:
        return [each for each in self._caused(chosen) if each.code not in INCOMPLETE]

    def errors(self, reports: Iterable[Report], files: Mapping[Path, Source]) -> Counter[Error]:
        found: Counter[Error] = Counter()
        for report in reports:
            if report.is_error:
                unit = self._codebase.unit(report.path)
                source = files.get(report.path) or (unit and unit.source)
                scope = _scope_at(source.tree, report.line) if source else ""
                message = re.sub(r"\bline \d+", "line", report.message.partition("\n")[0])
                found[Error(report.path, scope, report.code, message)] += 1
        return found

    def _run(self, files: Mapping[Path, Source]) -> list[Report]:
        overlay = {path: source.data for path, source in files.items()}
        if (key := frozenset(overlay.items())) not in self._answered:
            self._answered[key] = self.checker.imagine(overlay, self._scratch)
        return self._answered[key]

    def _hidden_variables(self, gaps: list[Gap]) -> list[Gap]:
        """Mypy first looks into a function when it gets an annotation, and may then want more."""
        wholes = {
            gap.whole: gap.unit
            for gap in gaps
            if self.checker.dialect == "mypy" and _hides_container(gap.whole)
        }
        ends = {unit: len(unit.source.lines) + 1 for unit in wholes.values()}
        edits = {
            unit: [unit.source.insert_lines(at, CHECK_EVERY_BODY)] for unit, at in ends.items()
        }
        reports = self._run(written({}, edits)) if edits else []
        known = {gap.node for gap in gaps}
        found = (
            gap._replace(whole=whole)
            for whole, unit in wholes.items()
            for report in reports
            if report.path == unit.path and report.code == "var-annotated"
            for gap in find_gaps(unit, report.line, report.code, report.message)
            if gap.function is whole and gap.node not in known
        )
        return list(dict.fromkeys(found))

    def _next_trials(self) -> dict[Gap, Spelling]:
        trials = self._pick()
        if self._oracle.pending:
            for gap in self._unfilled:  # one run answers what any later candidate will ask
                list(candidates(gap, self._style(gap), self._oracle))
            self._consult()
            trials = self._pick()
        return trials

    def _pick(self) -> dict[Gap, Spelling]:
        """A function's parameters come first, then its variables, then what it returns."""
        order = ("optional", "parameter", "variable", "contradicted", "return")
        trials: dict[Gap, Spelling] = {}
        busy: dict[ast.AST, str] = {}
        for gap in sorted(self._unfilled, key=lambda each: order.index(each.kind)):
            place, tried = gap.function or gap.node, self._tried[gap]
            if len(tried) < MAX_TRIES and busy.get(place, gap.kind) == gap.kind:
                found = candidates(gap, self._style(gap), self._oracle)
                if spelling := next((each for each in found if each.text not in tried), None):
                    trials[gap], busy[place] = spelling, gap.kind
        return trials

    def _style(self, gap: Gap) -> Style:
        if gap.unit not in self._styles:
            self._styles[gap.unit] = Style(gap.unit, self._oldest)
        return self._styles[gap.unit]

    def _consult(self) -> None:
        try:
            asked = written(self.chosen, self._oracle.questions())
            self._oracle.learn(asked, self._run(asked))
        except (SourceError, CheckerError):
            self._oracle.learn({}, [])

    def _attempt(self, chosen: Mapping[Gap, Spelling]) -> Counter[Error]:
        files = written(chosen)
        return self.errors(self._run(files), files)

    def _judge(self, trials: dict[Gap, Spelling]) -> None:
        if not trials or self._runs >= MAX_RUNS:
            return
        if not (faults := self._faults(self.chosen | trials)):
            self._choose(self.chosen | trials)
            return
        blamed = {gap: fault for fault in faults for gap in _culprit(fault, list(trials))}
        for gap, fault in blamed.items():
            self._tried[gap].add(trials[gap].text)
            self.objections.setdefault(gap, (trials[gap].text, fault.message))
        rest = [(gap, spelling) for gap, spelling in trials.items() if gap not in blamed]
        half = 0 if blamed else len(rest) // 2
        self._judge(dict(rest[:half]))
        self._judge(dict(rest[half:]))

    def _drop_unfinished(self) -> None:
        """Half a signature fixes nothing, and taking it out again may upset what relied on it."""
        failed = {gap.whole for gap in self.lacking}
        while self.chosen:
            kept = {gap: each for gap, each in self.chosen.items() if gap.whole not in failed}
            self.chosen = kept
            faults = self._caused(kept)
            futile = self._futile()
            if not faults and not futile:
                return
            near = [gap for fault in faults for gap in kept if _concerns(fault, gap)]
            suspects = [*futile, *near] or list(kept)[len(kept) // 2 :]
            failed |= {gap.whole for gap in (kept if self._runs > 2 * MAX_RUNS else suspects)}

    def _futile(self) -> list[Gap]:
        """The corrected annotations that left as many complaints as there were."""
        corrected = [gap for gap in self.chosen if gap.kind in ("optional", "contradicted")]
        if not corrected or not (errors := self._attempt(self.chosen)):
            return []
        gone = [
            each for each in self._attempt({}) - errors if each.code in BAD_ASSIGNMENT | BAD_DEFAULT
        ]
        return [gap for gap in corrected if not any(_is_in(each, gap) for each in gone)]


def _hides_container(whole: ast.AST) -> bool:
    nodes = list(ast.walk(whole)) if isinstance(whole, Function) and not whole.returns else []
    if any(isinstance(node, ast.arg) and node.annotation for node in nodes):
        return False
    return any(isinstance(node, ast.Assign) and empty_container(node.value) for node in nodes)


def _scope_at(tree: ast.AST, line: int) -> str:
    names: list[str] = []
    waiting = [tree]
    while waiting:
        for node in ast.iter_child_nodes(waiting.pop()):
            if isinstance(node, ast.stmt) and not first_line(node) <= line <= last_line(node):
                continue
            if isinstance(node, Function | ast.ClassDef):
                names.append(node.name)
            if not isinstance(node, ast.expr):
                waiting.append(node)
    return ".".join(names)


def _is_in(error: Error, gap: Gap) -> bool:
    return error.path == gap.unit.path and error.scope == _scope_at(gap.unit.tree, gap.node.lineno)


def _concerns(error: Error, gap: Gap) -> bool:
    return _is_in(error, gap) or f'"{gap.place}"' in error.message


def _culprit(error: Error, gaps: list[Gap]) -> list[Gap]:
    """The one gap that an error can be pinned on, if there is one."""

    def is_named(name: str) -> bool:
        return f'"{name}"' in error.message

    called = [gap for gap in gaps if gap.kind == "parameter" and is_named(gap.place)]
    near = called or [gap for gap in gaps if _is_in(error, gap)]
    for suspects in (gaps, near, [gap for gap in near if is_named(gap.name)]):
        if len(suspects) == 1:
            return suspects
    return []
