"""import-fix: the one import that the project's TypeScript offers for a name that it lacks."""

import os
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Argv, Finding
from detour.diagnose.tools.tsc import NO_NAME, quoted_name
from detour.ecosystems.node.choosing import Question
from detour.ecosystems.node.compiler import Compiler, started
from detour.ecosystems.node.habits import SUFFIXES, Habits
from detour.ecosystems.node.mender import NodeMender
from detour.ecosystems.node.project import NodeProject
from detour.ecosystems.node.toolbox import Toolbox
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.git.calls import git
from detour.text import say

MAX_FILES, MAX_NAMES = 50, 30  # in one attempt, and in one file
_BOM = "\ufeff"

Missing = dict[Path, list[Finding]]


def propose(situation: Situation) -> Proposal:
    mender = NodeMender(situation)
    added: dict[Path, dict[str, str]] = {}  # each name's module
    cured: list[Finding] = []
    for folder, missing in _by_package(mender).items():
        habits = Habits(situation.worktree, folder, next(iter(missing)))
        try:
            program = _server(mender.toolbox, next(iter(missing)))
            with started(program, folder, situation.env, habits.style) as compiler:
                for path, findings in missing.items():
                    if found := _mend(mender, compiler, habits, path, findings):
                        added[path] = found
                        cured += (each for each in findings if each.name in found)
        except DetourError as error:
            mender.notes.append(error.message)
    if not added:
        return Decline(mender.reasons[0]) if mender.notes else None
    path, names = next(iter(added.items()))
    imports = [f"`{name}` ({module})" for name, module in names.items()]
    summary = say("node.add", names=imports, file=situation.relative(path))
    if len(added) > 1:
        summary = say("imports.add_more", first=summary, count=len(added) - 1)
    return Fix(summary, mender.writes(), tuple(cured), leaves=mender.reasons)


def _by_package(mender: NodeMender) -> dict[Path, Missing]:
    situation, files = mender.situation, Missing()
    findings = [each for each in situation.of_kind("missing-import") if each.tool == "tsc"]
    places = {printed: situation.locate(printed) for printed in {each.path for each in findings}}
    for finding in findings:
        if not (path := places[finding.path]):
            mender.notes.append(say("lint.unplaced", path=finding.path))
        elif path.suffix in SUFFIXES:
            files.setdefault(path, []).append(finding)
    packages: dict[Path, Missing] = {}
    for path in list(files)[:MAX_FILES]:
        project = NodeProject.nearest(path, situation.worktree)
        packages.setdefault(project.folder if project else situation.root, {})[path] = files[path]
    return packages


def _server(toolbox: Toolbox, path: Path) -> Argv:
    """A project may have both. From version 7, `tsc` is the native one, and has no tsserver."""
    tsc, tsgo = toolbox.program("tsc", path), toolbox.program("tsgo", path)
    if tsgo and (toolbox.runs("tsgo") or not tsc):
        return tsgo
    if not tsc:
        raise DetourError(say("node.no_typescript"))
    old = toolbox.program("tsserver", path)
    return old if old and os.path.dirname(old[-1]) == os.path.dirname(tsc[-1]) else tsc


def _mend(
    mender: NodeMender, compiler: Compiler, habits: Habits, path: Path, findings: list[Finding]
) -> dict[str, str]:
    if (whole := mender.text(path)) is None:
        return {}
    situation, text, added = mender.situation, whole.removeprefix(_BOM), {}
    file, errors = situation.relative(path), None
    committed = git(situation.root, "cat-file", "blob", f"HEAD:./{file}").text
    for name in list(dict.fromkeys(each.name for each in findings))[:MAX_NAMES]:
        compiler.show(path, text)
        errors = errors or compiler.errors()
        if not any(e.code in NO_NAME and quoted_name(e.message) == name for e in errors):
            continue  # the file has changed, or the step has settings of its own
        try:
            offer = Question(compiler, habits, file, errors, name).answer(committed)
        except DetourError as error:
            mender.notes.append(error.message)
            continue
        text, errors, added[name] = offer.text, None, offer.statement.module
    mender.after[path] = (_BOM * whole.startswith(_BOM) + text).encode()
    return added
