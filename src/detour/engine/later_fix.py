"""`detour fix`: repair from a notice, or from output that the user already has.

The fix is proposed afresh and checked by the detour's own check. No command is ever replayed.
A notice's fix acts on its scene, or declines.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure, Finding, Step
from detour.core.redaction import redact
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose.digest import cause_lines
from detour.engine import notice_scene, twins
from detour.engine.checkpointed import later_preview
from detour.engine.next_step import diagnosis_of
from detour.engine.options import Options
from detour.engine.repair import handoff, report
from detour.engine.repair.account import Account, Obstacle
from detour.engine.repair.loop import Loop
from detour.engine.repair.observe import Observation, hear_of
from detour.engine.results import RunResult
from detour.engine.run import Run
from detour.engine.status import may_have_fix, standing_notices
from detour.host.file_locks import BusyError, locked
from detour.store import notices
from detour.store.journal import Journal
from detour.store.notices import Notice
from detour.store.state import find_root, state_folder
from detour.text import Message, recalled, render, say, verbatim

_LEFT_BYTES = 300


class Fixed(NamedTuple):
    run: RunResult
    applied: bool  # a fix was kept, and none is waiting or has failed
    remarks: tuple[Message, ...] = ()  # on a fix that was applied: what it left, and warnings
    is_whole: bool = True  # no reported fault is known to be left
    outdated: Message | None = None  # the fault had gone already, and the notice is closed
    twins: tuple[Message, ...] = ()  # of each other notice that the fix closed
    findings: Sequence[Finding] = ()  # that it removed


class Planned(NamedTuple):
    detour_id: str
    summary: Message
    preview: str
    warning: Message | None = None  # --yes is not consent enough


class Outlook(NamedTuple):
    """What fixing a notice would do now."""

    fixes: list[Planned]
    reasons: list[Message]  # why there is no fix, or none for the rest


def plan_of(notice: Notice) -> list[Planned]:
    """As its run left it."""
    return [
        Planned(fix["detour_id"], recalled(fix["summary"]), fix["preview"])._replace(
            warning=recalled(fix["warning"]) if fix.get("warning") else None
        )
        for fix in notice.fixes
    ]


def names_of(plan: Sequence[Planned]) -> tuple[str, str]:
    """One for what a plan says that it will do, and one for that with its diffs and commands."""
    said = [(fix.detour_id, redact(render(fix.summary, "en"))) for fix in plan]
    whole = [said, [redact(fix.preview) for fix in plan]]
    brief, full = (hashlib.sha256(ascii(each).encode()).hexdigest()[:16] for each in (said, whole))
    return brief, full


def fix_output(output: str, cwd: str, options: Options) -> Fixed:
    return fix_diagnosed(cwd, options, Failure(output), None)


def fix_notice(
    wanted: str | None,
    cwd: str,
    options: Options,
    *,
    kind: str | None = None,
    plan: str | None = None,
) -> Fixed:
    """`kind` and `plan`, by one of its names, are what the user was shown. Consent to them does not
    pass to a later failure, or to another fix."""
    root = find_root(cwd)
    name = find_notice(root, wanted).id
    guard = os.path.join(state_folder(root, "guards"), name[:4])  # so that they are not endless
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(guard, 0))
        except BusyError:
            raise BusyError(say("fix.being_fixed", notice=name)) from None
        notice = find_notice(root, name)  # someone may have fixed it while we took the guard
        if kind not in (None, notice.kind):
            raise DetourError(say("fix.notice_changed", notice=name), "NOTICE_CHANGED")
        if not os.path.isdir(notice.cwd):
            raise DetourError(notice_scene.folder_gone(notice, notice.cwd), "NO_DIRECTORY")
        diagnosis = diagnosis_of(notice)
        fixed = fix_diagnosed(notice.cwd, options, notice.failure, diagnosis, notice, plan)
        if fixed.applied:
            alike = twins.twins_of(notice, root)
            closed = twins.close_fixed(root, alike, diagnosis.findings, fixed.findings)
            notices.close(root, notice.id)
            said = tuple(say("fix.twin_closed", command=each.command[:200]) for each in closed)
            for message in said:
                options.tell(message)
            return fixed._replace(twins=said)
        return fixed


def outlook(root: str, notice: Notice) -> Outlook:
    """A dry run that leaves no record, and waits for no other run."""
    if not os.path.isdir(notice.cwd):
        return Outlook([], [notice_scene.folder_gone(notice, notice.cwd)])
    run = Run(notice.cwd, Options(dry_run=True), journal=Journal(None))
    loop, seen, objection = _take_up(run, notice.failure, diagnosis_of(notice), notice)
    if reason := objection():
        return Outlook([], [reason])
    loop.chooser.choose(seen)
    if why := _overtaken(notice, seen, loop.account):
        return Outlook([], [why, say("fix.run_again", command=notice.command)])
    obstacles = loop.account.obstacles
    fixes = [
        Planned(
            record.routing.detour_id or "",
            record.summary,
            later_preview(fix, Path(root)),
            verbatim(fix.warning) if fix.warning else None,
        )
        for record, _, _, fix in obstacles
        if fix and record.summary
    ]
    return Outlook(fixes, [each.record.detail for each in obstacles if each.record.detail])


def find_notice(root: str, wanted: str | None) -> Notice:
    """By id or its start; with none given, the newest that may have a fix."""
    found = notices.open_notices(root)
    if wanted is None:
        found = standing_notices(root) or found
        fixable = [notice for notice in found if may_have_fix(notice)]
        if not found:
            raise DetourError(say("fix.no_notices"), "NO_SUCH_NOTICE")
        return (fixable or found)[-1]
    fits = [notice for notice in found if notice.id.startswith(wanted)]
    if len(fits) != 1:
        raise DetourError(say("fix.no_such_notice", notice=wanted), "NO_SUCH_NOTICE")
    return fits[0]


def fix_diagnosed(
    cwd: str,
    options: Options,
    failure: Failure,
    diagnosis: Diagnosis | None,
    notice: Notice | None = None,
    plan: str | None = None,
) -> Fixed:
    run = Run(cwd, options)
    run.leaves_notices = False
    with run.recording(command="detour fix"), run.unit("fix", "fix") as unit:
        loop, seen, objection = _take_up(run, failure, diagnosis, notice)
        # Both are compared after the wait for the turn to write, in which they may change.
        seen = loop.repair(seen, lambda: objection() or _other_plan(run.root, notice, plan))
        account, outdated = loop.account, None
        outcomes = {record.outcome for record in account.detours}
        applied = "verified" in outcomes and outcomes <= {"verified", "declined"}
        left = _left(seen, account) if applied and not account.is_finished else ""
        if applied:
            result = report.result(account, "FIX_APPLIED", "RERUN", 0)
            if account.is_finished:
                result = report.result(account, "REPAIRED", "CONTINUE", 0)
            options.tell(handoff.applied(result.detours, result.notes, account.is_finished, left))
        elif notice and (why := _overtaken(notice, seen, account)):
            notices.close(run.root, notice.id)
            outdated = say("fix.outdated", why=why, command=notice.command)
            options.tell(outdated)
            result = report.result(account, "FAILED", "RERUN", 1)._replace(handoff=str(outdated))
        else:
            result = report.end(account, seen)
        unit.end(result.status, action=result.action, exit_code=result.exit_code)
        declined = [handoff.outcome_line(r) for r in result.detours if r.outcome == "declined"]
        is_whole = not declined and not left and not any(account.leftovers.values())
        ended = run.end([result], has_log=False)
        remarks = (*declined, *result.notes, *[say("fix.not_aimed_at", left=left)] * bool(left))
        return Fixed(ended, applied, remarks, is_whole, outdated, findings=account.fixed)


def _left(seen: Observation, account: Account) -> str:
    """The first fault that no fix was aimed at. A fix that names none is aimed at them all."""
    found = (each for each in seen.diagnosis.findings if not tool(each.tool).is_vague)
    names = {each.name for each in account.fixed if each.name}  # a package brings its name along
    left = [each for each in found if each not in account.fixed and each.name not in names]
    if account.is_all_aimed_at or not account.fixed or not left:
        return ""
    failure = seen.situation.failure._replace(output="")
    said = cause_lines(failure, seen.diagnosis._replace(findings=tuple(left[:1])), _LEFT_BYTES)
    return "".join(said[:1]) + f" (+{len(left) - 1})" * (len(left) > 1)


def _other_plan(root: str, notice: Notice | None, shown: str | None) -> Message | None:
    """Where no fix is left at all, the detours go on to say why."""
    fixes = outlook(root, notice).fixes if notice and shown else []
    return say("fix.other_plan") if fixes and shown not in names_of(fixes) else None


def _take_up(
    run: Run, failure: Failure, diagnosis: Diagnosis | None, notice: Notice | None
) -> tuple[Loop, Observation, Callable[[], Message | None]]:
    """The last says why a fix would now land somewhere else than at the notice's scene."""
    scene = notices.scene_of(run.root, notice) if notice else None
    env = notice_scene.variables_of(notice, scene) if notice else {}
    step = Step("fix", _argv_of(failure.command), "fix", env=env)
    seen = hear_of(run, step, failure, diagnosis)
    if scene and scene.checkouts:
        situation = seen.situation._replace(noticed_at=scene.checkouts[0].commit)
        seen = seen._replace(situation=situation)
    return Loop(run, step), seen, lambda: notice and notice_scene.what_changed(notice, scene, seen)


def _overtaken(notice: Notice, seen: Observation, account: Account) -> Message | None:
    if [_only_finds_no_lock(each) for each in account.obstacles] == [True] and not account.records:
        return say("fix.lock_gone")
    return notice_scene.overtaken(notice, seen, account.detours)


def _only_finds_no_lock(obstacle: Obstacle) -> bool:
    """With an action or a note, there is still a command to finish that the lock had stopped."""
    summary, fix = obstacle.record.summary, obstacle.fix
    has_more_to_do = fix and (fix.actions or fix.notes)
    return bool(summary and summary.key == "git.lock_cleared" and not has_more_to_do)


def _argv_of(line: str) -> tuple[str, ...]:
    """For detours to read, not to run."""
    parts = commands(line)
    is_plain = len(parts) == 1 and "=" not in parts[0].words[0]
    return parts[0].words if is_plain else ("sh", "-c", line) if line else ()
