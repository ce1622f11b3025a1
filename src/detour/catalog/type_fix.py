"""Add the annotations that mypy or pyright asks for, where the code shows what they are."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from detour.catalog.proposal import Decline, Fix, Proposal, Situation
from detour.core.errors import DetourError
from detour.core.model import Argv, Finding
from detour.core.shell import commands
from detour.python.annotations.checker import TOOLS, Checker, CheckerError
from detour.python.annotations.codebase import Codebase, Unit
from detour.python.annotations.gaps import (
    CODES,
    UNTYPED_FUNCTION,
    Gap,
    find_gaps,
    function_at,
    reads_annotations,
)
from detour.python.annotations.solver import Solver
from detour.python.annotations.writing import written
from detour.python.environment import find_tool
from detour.python.leftovers import without_unused
from detour.python.project import folders_up, nearest_project, oldest_python, read_text
from detour.python.source import Source
from detour.python.tidying import tidy
from detour.system.actions.files import WriteFile
from detour.system.files import read_if_present
from detour.text import Message, say

MAX_GAPS = 300  # annotations in one fix
MAX_NAMED = 3  # in one message
ASSUMED_PYTHON = (3, 9)
_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "mypy.ini", "pyrightconfig.json")
_TARGET = re.compile(
    r"(?:target[-_]version|python_version|pythonVersion)\W{1,8}(?:py3|3\.)(\d{1,2})\b"
)


def propose(situation: Situation) -> Proposal:
    findings = [each for each in situation.of_kind("type-errors") if each.tool in TOOLS]
    if not findings:
        return None
    findings = [each for each in findings if each.tool == findings[0].tool]
    paths = {each: path for each in findings if (path := situation.locate(each.path))}
    anchor = next((path for each, path in paths.items() if each.code in CODES), None)
    if anchor is None:
        return Decline(say("types.real_errors"))
    codebase = Codebase(situation.worktree, anchor)
    gaps = {
        each: find_gaps(unit, each.line, each.code, each.message)
        for each, path in paths.items()
        if each.code in CODES and (unit := codebase.unit(path))
    }
    if not any(gaps.values()):
        return Decline(_why_no_gap(codebase, paths))
    try:
        return _annotate(situation, codebase, gaps, anchor)
    except DetourError as error:
        return Decline(error.message)


def _why_no_gap(codebase: Codebase, paths: Mapping[Finding, Path]) -> Message:
    for finding, path in paths.items():
        unit = codebase.unit(path) if finding.code in UNTYPED_FUNCTION else None
        function = unit and function_at(unit, finding.line)
        if unit and function and reads_annotations(unit, function):
            return say("types.decorated", place=f"{unit.file}:{finding.line}", name=function.name)
    return say("types.real_errors")


def _annotate(
    situation: Situation, codebase: Codebase, asked: Mapping[Finding, list[Gap]], anchor: Path
) -> Proposal:
    gaps = list(dict.fromkeys(gap for each in asked.values() for gap in each))
    wholes = {gap.whole for gap in gaps[:MAX_GAPS]}
    units = list(dict.fromkeys(gap.unit for gap in gaps))
    with tempfile.TemporaryDirectory(prefix="detour-types-") as scratch:
        start = partial(Solver, codebase=codebase, oldest=_oldest(situation, anchor))
        *preferred, fallback = _checkers(situation, TOOLS[next(iter(asked)).tool], units)
        try:
            solver = start([*preferred, fallback][0], scratch=Path(scratch))
        except CheckerError:  # such as over an argument that only a shell would expand
            if not preferred:
                raise
            solver = start(fallback, scratch=Path(scratch))
        solver.solve([gap for gap in gaps if gap.whole in wholes])
    firsts = {gap.whole: gap for gap in reversed(solver.lacking)}  # one reason for each function
    lacking = [gap for gap in solver.lacking if firsts[gap.whole] == gap]
    left = [_why_left(solver, gap) for gap in lacking[:MAX_NAMED]]
    if not solver.chosen:
        return Decline(left[0] if left else say("types.real_errors"))
    before = {gap.unit.path: gap.unit.source for gap in solver.chosen}
    after = {
        path: tidy(situation, before[path], without_unused(before[path], source))
        for path, source in written(solver.chosen).items()
    }
    return Fix(
        say(
            "types.summary",
            count=len(solver.chosen),
            names=_some([gap.place for gap in solver.chosen]),
            files=_some([situation.relative(path) for path in after]),
        ),
        tuple(WriteFile(path, before[path].data, source.data) for path, source in after.items()),
        tuple(each for each, its in asked.items() if its and set(its) <= solver.chosen.keys()),
        partial(_still_wrong, solver, after),
        notes=tuple(left),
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
        caused = solver.caused(solver.errors(solver.checker.check(), files))
    except CheckerError as error:
        return error.message
    if not caused:
        return None
    return say("types.new_error", file=caused[0].path.name, error=caused[0].message)


def _checkers(situation: Situation, dialect: str, units: Sequence[Unit]) -> Iterator[Checker]:
    """The checker as the step ran it, if its command shows that; then with no options."""
    anchor, make = units[0].path, partial(Checker, env=situation.env, worktree=situation.worktree)
    line = commands(situation.step.command) if situation.step.argv else []
    direct = [each for each in line if TOOLS.get(each.program) == dialect]
    program = direct[0].program if direct else dialect
    tool = find_tool(situation, program, anchor)
    if tool is None:
        raise CheckerError(say("types.no_checker", tool=program))
    if len(direct) == 1 and situation.cwd.is_relative_to(situation.root):
        wrapper = direct[0].words[: -len(direct[0].argv)]
        variables = dict(word.split("=", 1) for word in wrapper if re.match(r"\w+=", word))
        argv = (*tool, *direct[0].argv[1:])
        yield make(dialect, argv, situation.cwd, env={**situation.env, **variables})
    project = nearest_project(anchor, situation.root)
    yield make(dialect, (*tool, *_targets(units)), project)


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
