"""import-fix: the one import that the project's TypeScript offers for a name that it lacks."""

import os
import re
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Argv, Finding
from detour.diagnose.tools.tsc import NO_NAME, quoted_name
from detour.ecosystems.node.choosing import Offer, Question
from detour.ecosystems.node.compiler import Compiler, started
from detour.ecosystems.node.habits import SUFFIXES, Habits, is_built_in
from detour.ecosystems.node.mender import NodeMender
from detour.ecosystems.node.project import NodeProject
from detour.ecosystems.node.statements import Statement, binding
from detour.ecosystems.node.toolbox import Toolbox
from detour.fix.drafts import Draft
from detour.fix.mending import MAX_BYTES, Reported
from detour.fix.proposal import Proposal, Situation
from detour.git.calls import git
from detour.host.project_files import read_text
from detour.text import Message, say

MAX_FILES, MAX_NAMES = 50, 30  # in one attempt, and in one file
_BOM = "\ufeff"
_SETS_UP = re.compile(r"""(?m)^import\s*(['"])(?![^'"]*\.(?:s?css|less)\1).*\n""")


def propose(situation: Situation) -> Proposal:
    draft, mender = Draft(situation), NodeMender(situation)
    findings = situation.of_kind("missing-import")
    missing = draft.place(findings)
    for folder, paths in _by_package(situation, missing).items():
        habits = Habits(situation.worktree, folder, paths[0])
        try:
            program = _server(mender.toolbox, paths[0])
            with started(program, folder, situation.env, habits.style) as compiler:
                for path in paths:
                    _mend(draft, compiler, habits, path, missing[path])
        except DetourError as error:
            # Tests can run in a project that has no TypeScript to ask.
            draft.notes += [error.message] * any(each.tool == "tsc" for each in findings)
    mender.before, mender.after, mender.notes = draft.before, draft.after, draft.notes
    mender.tidy(draft.changed)
    return draft.as_import_fix(lambda: _unbound(draft))


def _by_package(situation: Situation, missing: Reported) -> dict[Path, list[Path]]:
    packages: dict[Path, list[Path]] = {}
    for path in [each for each in missing if each.suffix in SUFFIXES][:MAX_FILES]:
        project = NodeProject.nearest(path, situation.worktree)
        packages.setdefault(project.folder if project else situation.root, []).append(path)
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
    draft: Draft, compiler: Compiler, habits: Habits, path: Path, findings: list[Finding]
) -> None:
    file, whole = draft.situation.relative(path), draft.before[path].decode(errors="ignore")
    if whole.encode() != draft.before[path]:
        draft.notes.append(say("lint.unfit", file=file, limit=MAX_BYTES // 2**20))
        return
    text, errors = whole.removeprefix(_BOM), None
    committed = git(draft.situation.root, "cat-file", "blob", f"HEAD:./{file}").text
    names, modules = [each.name for each in findings], dict[str, str]()
    unreached = _unreached(compiler, path, text, findings)
    for name in list(dict.fromkeys((*names, *unreached)))[:MAX_NAMES]:
        compiler.show(path, text)
        errors = errors or compiler.errors()
        if not any(e.code in NO_NAME and quoted_name(e.message) == name for e in errors):
            continue  # the file has changed, or the step has settings of its own
        try:
            offer = Question(compiler, habits, file, errors, name).answer(committed)
        except DetourError as error:
            draft.notes += [error.message] * (name in names)
            continue
        if name not in names and offer.target not in modules.values():
            continue
        modules[name] = offer.target
        text, errors = _placed(offer, habits), None
        draft.after[path] = (_BOM * whole.startswith(_BOM) + text).encode()
        draft.claim(path, (each for each in findings if each.name == name))
    added = (binding(text, name) for name in modules)
    shown = (" ".join(text[each.start : each.end].split()) for each in added if each)
    draft.imported[path] = list(dict.fromkeys(shown))


def _unreached(compiler: Compiler, path: Path, text: str, findings: list[Finding]) -> list[str]:
    """A test stops at its first missing name. Others from the same module are added with it."""
    if any(each.tool == "tsc" for each in findings):
        return []
    compiler.show(path, text)
    return [quoted_name(each.message) for each in compiler.errors() if each.code in NO_NAME]


def _placed(offer: Offer, habits: Habits) -> str:
    """A new line ends as the others do, which the native compiler does not always see to."""
    text, new = offer.text, offer.statement
    if len(new.names) > 1:
        return text
    if new.has_semicolon and habits.omits_semicolons:
        text, new = text[: new.end - 1] + text[new.end :], new._replace(end=new.end - 1)
    return text if new.is_type or is_built_in(new.module) else _after_set_up(text, new)


def _after_set_up(text: str, new: Statement) -> str:
    """TypeScript sorts a new line in, even above an import that prepares for all the others."""
    if not (later := list(_SETS_UP.finditer(text, new.end))):
        return text
    end, place = text.index("\n", new.end) + 1, later[-1].end()
    return text[: new.start] + text[end:place] + text[new.start : end] + text[place:]


def _unbound(draft: Draft) -> Message | None:
    """The compiler has seen each import work, so it is enough that they are in their files."""
    for path, findings in draft.cured.items():
        for name in (
            each.name for each in findings if not binding(read_text(path, 2 * MAX_BYTES), each.name)
        ):
            return say("imports.still_undefined", name=name, file=draft.situation.relative(path))
    return None
