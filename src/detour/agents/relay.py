"""Tell the agent what Detour did inside its command, where a pipe or a cut kept that from it."""

import os
import shlex
from typing import NamedTuple

from detour.agents import advice
from detour.agents.events import MAX_OUTPUT, Ran
from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Failure
from detour.core.shell import commands
from detour.diagnose import diagnose
from detour.diagnose.remedies import NextStep
from detour.engine.next_step import diagnosis_of, found_in_checkout, next_step
from detour.store import notices
from detour.store.history import StoredRun
from detour.text import Message, say

MAX_FILES = 20


class Relayed(NamedTuple):
    lines: list[Message]
    has_fixed: bool = False  # the output may then hold a failure that is no more
    failure: tuple[Failure, Diagnosis] | None = None  # one that Detour has tried and handed off


def relay(event: Ran, root: str, found: list[tuple[str, str]]) -> Relayed:
    lines, has_fixed, failure = [], False, None
    # The program may also stand behind `detour run --`, `time` or a variable's value.
    typed = {os.path.basename(word) for each in commands(event.command) for word in each.words}
    for worktree, folder in found:
        run, elsewhere = StoredRun(folder), None if worktree == root else worktree
        start = run.last("run-start")
        if not (start.plan and start.command):  # a change that was asked for, as by `detour fix`
            continue
        fixes = [end for end in run.all("detour-end") if end.outcome != "rolled-back"]
        lines += _changes(event, run, [name for fix in fixes for name in fix.changed], elsewhere)
        if _names_of(start.command) <= typed:
            has_fixed = has_fixed or bool(fixes)
            if notice := _notice_of(run, worktree):
                failure = notice.failure, Diagnosis(notice.kind, notice.findings)
                lines += _hand_off(event, run, notice, elsewhere)
    return Relayed(lines, has_fixed, failure)


def _names_of(command: str) -> set[str]:
    """A `git push` at the user's own terminal is not the agent's `git pull`."""
    first = next(iter(commands(command)), None)
    return {os.path.basename(first.words[0]), *first.git_arguments[:1]} if first else {""}


def _changes(event: Ran, run: StoredRun, changed: list[str], folder: str | None) -> list[Message]:
    names = list(dict.fromkeys(changed))
    told = event.shown.partition("detour: ")[2]
    if all(name in told for name in names):
        return []
    files = [advice.quotable(os.path.join(folder or "", name)) for name in names[:MAX_FILES]]
    command = _command(folder, "undo", run)
    more = say("agents.changed_more", count=len(names) - len(files)) if names[MAX_FILES:] else ""
    return [say("agents.changed", files=files, more=more, command=command)]


def _notice_of(run: StoredRun, worktree: str) -> notices.Notice | None:
    """It has none if it passed in the end, or if the same command has passed since."""
    return next((n for n in notices.open_notices(worktree) if n.run_id == run.id), None)


def _hand_off(
    event: Ran, run: StoredRun, notice: notices.Notice, folder: str | None
) -> list[Message]:
    """What Detour could fix, it has; only a fix that waits for consent is still on offer."""
    lines, seen = [], diagnose(Failure(event.shown, notice.command, notice.exit_code))
    if not (event.has_failed or seen.findings):
        lines.append(say("agents.failed_unseen"))
    is_escalated = notice.kind == "sandbox-denied" and event.agent.escalation
    needs_person = notice.kind in KINDS and KINDS[notice.kind].needs_person and not is_escalated
    if (notice.detour_id or needs_person) and "detour: " not in event.shown:
        diagnosis = diagnosis_of(notice)
        step = next_step(notice.failure, diagnosis, notice.cwd, notice.id)
        if (found := found_in_checkout(notice)) and (command := notice.next_command):
            diagnosis = Diagnosis(found)
            step = NextStep(say("next.fix", command=command), command, True)
        lines += advice.advise(notice.failure, diagnosis, step, notice.cwd, folder)
    kept = run.last_output(MAX_OUTPUT).strip()
    last_line = notice.plain_error.strip().rpartition("\n")[2]
    is_cut = len(seen.findings) < len(notice.findings) or not (
        notice.findings or last_line in event.shown
    )
    if kept and is_cut:
        lines.append(say("agents.output_kept", command=_command(folder, "output", run)))
    return lines


def _command(folder: str | None, verb: str, run: StoredRun) -> str:
    command = f"{advice.program()} {verb} {shlex.quote(advice.quotable(run.id))}"
    return f"cd {shlex.quote(folder)} && {command}" if folder else command
