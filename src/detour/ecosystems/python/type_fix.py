"""Add the annotations that a checker asks for, where the code shows what they are."""

import contextlib
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from detour.core.model import Argv, Finding
from detour.core.shell import commands
from detour.ecosystems.python.annotations.checker import TOOLS, Checker, CheckerError
from detour.ecosystems.python.annotations.codebase import Codebase, Unit
from detour.ecosystems.python.annotations.gaps import (
    CODES,
    IMPLICIT_OPTIONAL,
    Gap,
    find_gaps,
    function_at,
    reads_annotations,
)
from detour.ecosystems.python.annotations.solver import Solver
from detour.ecosystems.python.annotations.spelling import Spelling, Style
from detour.ecosystems.python.annotations.writing import written
from detour.ecosystems.python.environment import find_environment, find_tool
from detour.ecosystems.python.leftovers import without_unused
from detour.ecosystems.python.project import nearest_project, oldest_python
from detour.ecosystems.python.source import Source
from detour.ecosystems.python.tidying import tidy
from detour.fix.derived import Derived
from detour.fix.files import WriteFile
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.host.files import read_if_present
from detour.host.project_files import folders_up, read_text
from detour.text import Message, say

MAX_GAPS = 300  # annotations in one fix
MAX_NAMED = 3  # in one message
ASSUMED_PYTHON = (3, 9)
_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "mypy.ini", "pyrightconfig.json")
_TARGET = re.compile(
    r"(?:target[-_]version|python_version|pythonVersion)\W{1,8}(?:py3|3\.)(\d{1,2})\b"
)


_Asked = Mapping[Finding, list[Gap]]


def propose(situation: Situation) -> Proposal:
    if not (findings := _of_one_tool(situation.of_kind("type-errors"))):
        return None
    paths = {each: situation.locate(each.path) for each in findings if each.code in CODES}
    anchor = next(filter(None, paths.values()), None)
    if anchor is None:
        return Decline(say("types.real_errors"))
    codebase = Codebase(situation.worktree, anchor)
    units = {each: unit for each, path in paths.items() if path and (unit := codebase.unit(path))}
    derived = Derived(situation)
    barred = [
        each for each in dict.fromkeys(units.values()) if derived.holds(each.path, each.source.data)
    ]
    asked = {
        each: gaps
        for each, unit in units.items()
        if unit not in barred and (gaps := find_gaps(unit, each.line, each.code, each.message))
    }
    if not asked and barred:
        return Decline(say("toolchains.derived", file=barred[0].file))
    if not asked:
        return Decline(_why_no_gap(units))
    oldest = _oldest(situation, anchor)
    if findings[0].tool in TOOLS:
        return _annotate(situation, asked, oldest)
    return _admit_none(situation, asked, oldest)


def _of_one_tool(findings: Sequence[Finding]) -> list[Finding]:
    """A type checker's come before ruff's: it can judge what an annotation does elsewhere."""
    tool = next((each.tool for each in findings if each.tool in TOOLS), None)
    if tool is None:
        return [each for each in findings if each.code == IMPLICIT_OPTIONAL]
    return [each for each in findings if each.tool == tool]


def _why_no_gap(units: Mapping[Finding, Unit]) -> Message:
    for finding, unit in units.items():
        function = function_at(unit, finding.line)
        if function and reads_annotations(unit, function):
            return say("types.decorated", place=f"{unit.file}:{finding.line}", name=function.name)
    return say("types.real_errors")


def _admit_none(situation: Situation, asked: _Asked, oldest: tuple[int, int]) -> Proposal:
    """The default is all the evidence that an implicit Optional needs, so no checker is run."""
    gaps = _gaps(asked)
    styles = {gap.unit: Style(gap.unit, oldest) for gap in gaps}
    chosen = {
        gap: spelling
        for gap in gaps
        if (annotation := getattr(gap.node, "annotation", None))
        and (spelling := styles[gap.unit].optional(annotation))
    }
    if not chosen:
        return Decline(say("types.real_errors"))
    return _fix(situation, asked, chosen, _finished(situation, chosen))


def _annotate(situation: Situation, asked: _Asked, oldest: tuple[int, int]) -> Proposal:
    solver = _solved(situation, TOOLS[next(iter(asked)).tool], _gaps(asked), oldest)
    firsts: dict[object, Gap] = {}  # one reason for each function
    for gap in solver.lacking:
        firsts.setdefault(gap.whole, gap)
    left = [_why_left(solver, gap) for gap in firsts.values()][:MAX_NAMED]
    if not solver.chosen:
        return Decline(left[0] if left else say("types.real_errors"))
    after = _finished(situation, solver.chosen)
    fix = _fix(situation, asked, solver.chosen, after)
    return fix._replace(check=partial(_still_wrong, solver, after), leaves=tuple(left))


def _gaps(asked: _Asked) -> list[Gap]:
    """About `MAX_GAPS` of them, and never a part of a signature."""
    gaps = list(dict.fromkeys(gap for each in asked.values() for gap in each))
    wholes = {gap.whole for gap in gaps[:MAX_GAPS]}
    return [gap for gap in gaps if gap.whole in wholes]


def _solved(situation: Situation, dialect: str, gaps: list[Gap], oldest: tuple[int, int]) -> Solver:
    def solve(checker: Checker) -> Solver:
        with tempfile.TemporaryDirectory(prefix="detour-types-") as scratch:
            solver = Solver(checker, gaps[0].unit.codebase, oldest, Path(scratch))
            solver.solve(gaps)
        return solver

    *as_run, plain = _checkers(situation, dialect, [gap.unit for gap in gaps])
    for checker in as_run:
        with contextlib.suppress(CheckerError):  # such as an argument that a shell would expand
            return solve(checker)
    return solve(plain)


def _finished(situation: Situation, chosen: Mapping[Gap, Spelling]) -> dict[Path, Source]:
    before = {gap.unit.path: gap.unit.source for gap in chosen}
    return {
        path: tidy(situation, before[path], without_unused(before[path], source))
        for path, source in written(chosen).items()
    }


def _fix(
    situation: Situation, asked: _Asked, chosen: Collection[Gap], after: Mapping[Path, Source]
) -> Fix:
    before = {gap.unit.path: gap.unit.source.data for gap in chosen}
    names, files = [gap.place for gap in chosen], [situation.relative(path) for path in after]
    return Fix(
        say("types.summary", count=len(chosen), names=_some(names), files=_some(files)),
        tuple(WriteFile(path, before[path], source.data) for path, source in after.items()),
        tuple(each for each, gaps in asked.items() if all(gap in chosen for gap in gaps)),
    )


def _some(names: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    return distinct[:MAX_NAMED] + ["…"] * (len(distinct) > MAX_NAMED)


def _why_left(solver: Solver, gap: Gap) -> Message:
    place = f"{gap.unit.file}:{gap.node.lineno}"
    subject = f"{gap.place}({gap.name})" if gap.kind in ("parameter", "optional") else gap.name
    if gap.kind == "return":
        subject += "()"
    if gap not in solver.objections:
        return say("types.no_evidence", place=place, subject=subject)
    annotation, error = solver.objections[gap]
    return say("types.rejected", place=place, subject=subject, annotation=annotation, error=error)


def _still_wrong(solver: Solver, files: Mapping[Path, Source]) -> Message | None:
    # Mypy has already accepted these very bytes, unless tidying or someone else changed them.
    judged = written(solver.chosen).items() if solver.checker.dialect == "mypy" else ()
    if judged and all(read_if_present(path) == source.data for path, source in judged):
        return None
    try:
        caused = list(solver.errors(solver.checker.check(), files) - solver.remaining)
    except CheckerError as error:
        return error.message
    if not caused:
        return None
    return say("types.new_error", file=caused[0].path.name, error=caused[0].message)


def _checkers(situation: Situation, dialect: str, units: Sequence[Unit]) -> Iterator[Checker]:
    """The checker as the step ran it, if its command shows that; then with no options."""
    anchor, worktree = units[0].path, situation.worktree
    line = commands(situation.step.command) if situation.step.argv else []
    direct = [each for each in line if TOOLS.get(each.program) == dialect]
    wrapper = direct[0].wrapper if direct else ()
    tool = _launcher(situation, direct[0].program if direct else dialect, wrapper, anchor)
    if len(direct) == 1 and situation.cwd.is_relative_to(situation.root):
        variables = dict(word.split("=", 1) for word in wrapper if re.match(r"\w+=", word))
        argv, env = (*tool, *direct[0].argv[1:]), {**situation.env, **variables}
        yield Checker(dialect, argv, situation.cwd, env, worktree)
    project = nearest_project(anchor, situation.root)
    yield Checker(dialect, (*tool, *_targets(units)), project, situation.env, worktree)


def _launcher(situation: Situation, program: str, wrapper: Argv, anchor: Path) -> Argv:
    # After `python -m mypy`, a `mypy` on PATH may be another one, which sees other packages.
    is_module = program == "mypy" and wrapper[-1:] == ("-m",)
    if is_module and (environment := find_environment(situation, anchor)):
        return (str(environment.python), "-m", program)
    if tool := find_tool(situation, program, anchor):
        return tool
    raise CheckerError(say("types.no_checker", tool=program))


def _targets(units: Sequence[Unit]) -> Argv:
    """Whole packages, so that an annotation is also judged by those who call the function."""
    modules = units[0].codebase.modules
    tops = (modules.top_package(unit.file) or unit.file for unit in units)
    return tuple(str(modules.root / top) for top in dict.fromkeys(tops))


def _oldest(situation: Situation, anchor: Path) -> tuple[int, int]:
    texts = (
        read_text(folder / name)
        for folder in folders_up(anchor, situation.root)
        for name in _SETTINGS
    )
    versions = [(3, int(minor)) for text in texts for minor in _TARGET.findall(text)]
    declared = oldest_python(nearest_project(anchor, situation.root))
    return min(filter(None, (declared, *versions)), default=ASSUMED_PYTHON)
