"""The one next step of a failure. Every door asks here, so that all give the same command."""

import os
import re
import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from detour.core.folders import PROGRAM_FOLDERS
from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Failure, Finding, Step
from detour.core.redaction import redact
from detour.core.shell import commands, directory_of
from detour.core.tools import is_repairable, tool
from detour.diagnose.headline import first_sentence
from detour.diagnose.remedies import NextStep, remedy, respelt, sure_step
from detour.diagnose.status import only_shows
from detour.store import notices
from detour.store.notices import Notice
from detour.store.state import find_root
from detour.text import Message, recalled, say

if TYPE_CHECKING:  # an agent's hook imports this module, and has a time budget
    from pathlib import Path

    from detour.diagnose.explanation import Explanation

_OFFERS = {
    "lock-removal": "next.unlock",
    "upstream-sync": "next.rebase",
    "conflict-fix": "next.resolve",
}
_OTHER_NAMES = {"python": "python3", "pip": "pip3"}
_LAYOUT = ("E1", "E2", "E3", "E501", "W")  # ruff has no fix of its own for these; a formatter has
# Of what Python's checkers report, only a missing annotation is ever fixed.
_UNANNOTATED = r"no-untyped-def|var-annotated|reportMissingParam|reportUnknown|default|\"None\""


def next_step(
    failure: Failure, diagnosis: Diagnosis, folder: str, notice_id: str | None = None
) -> NextStep:
    """`folder` is where the command started. It looks at files there, and starts no tool."""
    plain = _from_the_project(failure, diagnosis, folder) or remedy(failure, diagnosis)
    if plain.is_sure or not notice_id or not (kinds := promising_kinds(diagnosis)):
        return plain
    rows = [KINDS[name] for name in kinds]
    flags = [
        f"--allow {row.detour}" if row.destructive or row.warns else "--yes"
        for row in rows
        if row.safety == "confirm" and row.detour != "lock-removal"  # only a person can tell
    ]
    command = " ".join(["detour fix", notice_id, *dict.fromkeys(flags)])
    key = _OFFERS.get(rows[0].detour or "", "next.fix")
    return NextStep(say(key, command=command), command, True)


def step_of(notice: Notice) -> NextStep:
    """A run has tried the detours, so what it concluded stands."""
    if notice.next_step or notice.is_declined:
        reason = notice.advice if notice.is_declined and notice.kind != "unknown" else None
        said = [recalled(each) for each in (reason, notice.next_step) if each]
        advice = say("next.both", first=said[0], second=said[1]) if said[1:] else None
        return NextStep(advice or next(iter(said), None), notice.next_command)
    step = next_step(notice.failure, diagnosis_of(notice), notice.cwd, notice.id)
    if notice.detour_id and not step.is_sure:  # a project's own detour, as a release stored it
        command = f"detour fix {notice.id}"
        return NextStep(say("next.fix", command=command), command, True)
    return step


def diagnosis_of(notice: Notice) -> Diagnosis:
    """A later Detour may have stored kinds that this one does not have."""
    kind = notice.kind if notice.kind in KINDS else "unknown"
    findings = tuple(finding for finding in notice.findings if finding.kind in KINDS)
    return Diagnosis.of(kind, findings)


def found_in_checkout(notice: Notice) -> str | None:
    """The kind that the run saw in the checkout, if its fix is the one that waits."""
    if notice.detour_id in (KINDS[each.kind].detour for each in diagnosis_of(notice).findings):
        return None
    return next((n for n, k in KINDS.items() if k.found_by and k.detour == notice.detour_id), None)


def headline_of(notice: Notice, root: str) -> Message:
    """Of an unknown failure, what the run saw says more: a time limit, for one."""
    diagnosis = diagnosis_of(notice)
    if diagnosis.kind == "unknown" and notice.detour_id:
        name = found_in_checkout(notice)
        return say(f"kinds.{name}") if name else say("custom.matched", detour=notice.detour_id)
    if diagnosis.kind == "unknown" and notice.advice:
        return recalled(notice.advice)
    return first_sentence(diagnosis.kind, diagnosis.findings, root)


def as_noticed(answer: "Explanation", command: str, cwd: str) -> "Explanation":
    """Where this failure has an open notice, more is known of it than its output shows."""
    from detour.diagnose.explanation import explanation_of, route

    name = notices.notice_id(command, os.path.realpath(cwd))
    notice = next((n for n in notices.open_notices(find_root(cwd)) if n.id == name), None)
    if notice is None:
        return answer
    faults = [_faults(notice.findings), _faults(answer.findings)]
    has_same_faults = notice.kind == answer.kind and faults[0] and faults[0] == faults[1]
    is_kept_whole = len(answer.plain_error) <= 4 * notices.MAX_ERROR  # spaces and masks aside
    words = redact(answer.plain_error).split() if is_kept_whole else None
    if not has_same_faults and notice.plain_error.split() != words:
        return answer
    if notice.kind != answer.kind:
        diagnosis = diagnosis_of(notice)._replace(hidden=answer.hidden)
        failure = notice.failure._replace(output=answer.plain_error)
        answer = explanation_of(failure, diagnosis, answer.routing.return_to)
    if found := found_in_checkout(notice):
        seen = Diagnosis.of(found)
        routing, safety = route(seen, answer.routing.return_to), KINDS[found].safety
        answer = answer._replace(routing=routing, explanation=routing.reason, safety=safety)
    step = step_of(notice)
    said = say("run.next", step=step.advice) if notice.next_step else step.advice
    return answer._replace(next_step=said or answer.next_step, next_command=step.command)


def _faults(findings: Iterable[Finding]) -> set[tuple[str, ...]]:
    return {(each.kind, each.path, each.name, each.test) for each in findings}


def promising_kinds(diagnosis: Diagnosis) -> list[str]:
    """Those for which `detour fix` is worth a turn. Nothing is fixed behind a person's task."""
    if KINDS[diagnosis.kind].needs_person:
        return []
    kinds = dict.fromkeys(each.kind for each in _promising(diagnosis.findings))
    whole = [name for name in kinds if KINDS[name].one_click or KINDS[name].later == "repairs"]
    tried = [name for name in whole if name == diagnosis.kind or KINDS[name].fix_order]
    return sorted(tried, key=lambda name: KINDS[name].fix_order)


def _promising(findings: Iterable[Finding]) -> Iterable[Finding]:
    for each in filter(is_repairable, findings):
        if each.kind == "lint-errors" and each.tool == "ruff":
            is_promising = each.fixable or each.code.startswith(_LAYOUT)
        elif each.kind == "lint-errors" and each.tool == "eslint":
            is_promising = each.fixable or "unused" in each.code
        elif each.kind == "type-errors" and tool(each.tool)[:2] == ("types", "python"):
            is_promising = bool(re.search(_UNANNOTATED, f"{each.code} {each.message}"))
        elif each.kind == "missing-dependency":  # `python -c "import x"` only asks if it is there
            is_promising = each.path not in ("<string>", "<stdin>")
        else:
            is_promising = True
        if is_promising:
            yield each


def _from_the_project(failure: Failure, diagnosis: Diagnosis, start: str) -> NextStep | None:
    own = [each for each in diagnosis.findings if each.kind == diagnosis.kind and each.name]
    if not own or diagnosis.kind not in ("command-not-found", "wrong-directory"):
        return None
    from pathlib import Path

    cwd = Path(os.path.realpath(Path(start, os.path.expanduser(directory_of(failure.command)))))
    if not cwd.is_dir():
        return None
    if diagnosis.kind == "wrong-directory":
        return _other_folder(failure, own, cwd)
    return _own_program(failure.command, own[0].name, cwd)


def _own_program(line: str, name: str, cwd: "Path") -> NextStep | None:
    import shutil

    from detour.git.tracked import came_with_clone

    if "/" in name or not any(each.words[0] == name for each in commands(line)):
        return None
    root = find_root(cwd)
    folders = (folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root))
    copies = (folder / place / name for folder in folders for place in PROGRAM_FOLDERS)
    copy = next(filter(shutil.which, copies), None)
    if copy and not came_with_clone(copy.parent.parent):
        return respelt(line, name, shlex.quote(os.path.relpath(copy, cwd)))
    other = _OTHER_NAMES.get(name)
    return respelt(line, name, other) if other and shutil.which(other) else None


def _other_folder(failure: Failure, findings: list[Finding], cwd: "Path") -> NextStep | None:
    from pathlib import Path

    from detour.catalog.env.wrong_directory import for_directory
    from detour.fix.proposal import Fix, Situation
    from detour.git.worktree import Worktree

    line, step = commands(failure.command), Step("", (), cwd=str(cwd))
    if not line or line[0].then not in ("|", "") or not all(map(only_shows, line[1:])):
        return None
    situation = Situation(Worktree(Path(find_root(cwd))), cwd, step, failure, tuple(findings))
    fix = for_directory(situation, findings)
    if not isinstance(fix, Fix) or not fix.retry:
        return None
    folder = shlex.quote(os.path.relpath(fix.retry.cwd, cwd))
    return sure_step("other_folder", f"cd {folder} && {failure.command}")
