"""`detour fix`: repair from a notice, or from output that the user already has.

The fix is proposed afresh and checked by the detour's own check. No command is ever replayed.
A notice's fix acts on its scene, or declines.
"""

import contextlib
import os
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure, Step
from detour.core.shell import commands
from detour.engine import notice_scene
from detour.engine.next_step import diagnosis_of
from detour.engine.options import Options
from detour.engine.repair import handoff, report
from detour.engine.repair.loop import Loop
from detour.engine.repair.observe import hear_of
from detour.engine.results import RunResult
from detour.engine.run import Run
from detour.engine.status import may_have_fix
from detour.host.file_locks import BusyError, locked
from detour.store import notices
from detour.store.notices import Notice
from detour.store.state import find_root, state_folder
from detour.text import say


class Fixed(NamedTuple):
    run: RunResult
    applied: bool  # a fix was kept, and none is waiting or has failed


def fix_output(output: str, cwd: str, options: Options) -> Fixed:
    return fix_diagnosed(cwd, options, Failure(output), None)


def fix_notice(wanted: str | None, cwd: str, options: Options, *, kind: str | None = None) -> Fixed:
    """`kind` is what the user was shown: consent to it does not pass to a later failure."""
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
        fixed = fix_diagnosed(notice.cwd, options, notice.failure, diagnosis_of(notice), notice)
        if fixed.applied:
            notices.close(root, name)
        return fixed


def find_notice(root: str, wanted: str | None) -> Notice:
    """By id or its start; with none given, the newest that may have a fix."""
    found = notices.open_notices(root)
    if wanted is None:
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
) -> Fixed:
    run = Run(cwd, options)
    run.leaves_notices = False
    scene = notices.scene_of(run.root, notice) if notice else None
    env = notice_scene.variables_of(notice, scene) if notice else {}
    step = Step("fix", _argv_of(failure.command), "fix", env=env)
    with run.recording(command="detour fix"), run.unit(step.type, step.id) as unit:
        loop, seen = Loop(run, step), hear_of(run, step, failure, diagnosis)
        if scene and scene.checkouts:
            situation = seen.situation._replace(noticed_at=scene.checkouts[0].commit)
            seen = seen._replace(situation=situation)
        # The scene is compared after the wait for the turn to write, in which it may change.
        seen = loop.repair(seen, lambda: notice and notice_scene.what_changed(notice, scene, seen))
        account = loop.account
        outcomes = {record.outcome for record in account.detours}
        applied = "verified" in outcomes and outcomes <= {"verified", "declined"}
        if applied:
            result = report.result(account, "FIX_APPLIED", "RERUN", 0)
            if account.is_finished:
                result = report.result(account, "REPAIRED", "CONTINUE", 0)
            options.tell(handoff.applied(result.detours, result.notes, account.is_finished))
        elif notice and (why := notice_scene.overtaken(notice, seen, account.detours)):
            notices.close(run.root, notice.id)
            message = say("fix.outdated", why=why, command=notice.command)
            options.tell(message)
            result = report.result(account, "FAILED", "RERUN", 1)._replace(handoff=str(message))
        else:
            result = report.end(account, seen)
        unit.end(result.status, action=result.action, exit_code=result.exit_code)
        return Fixed(run.end([result], has_log=False), applied)


def _argv_of(line: str) -> tuple[str, ...]:
    """For detours to read, not to run."""
    parts = commands(line)
    is_plain = len(parts) == 1 and "=" not in parts[0].words[0]
    return parts[0].words if is_plain else ("sh", "-c", line) if line else ()
