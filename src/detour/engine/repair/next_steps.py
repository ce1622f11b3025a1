"""The one command that a hand-off ends with."""

import shlex

from detour.core.shell import commands
from detour.engine.repair import handoff
from detour.engine.repair.account import Account
from detour.engine.repair.choose import Obstacle
from detour.engine.results import Status
from detour.text import Message, say


def next_step(account: Account, status: Status) -> Message | None:
    seen = account.seen
    if waiting := [obstacle for obstacle in account.obstacles if obstacle.flag]:
        return _how_to_consent(account, waiting)
    if status == "FIX_APPLIED":
        return say("run.next_rerun", command=account.rerun) if account.rerun else None
    if account.run.options.dry_run and any(o.record.preview for o in account.obstacles):
        if account.has_stopped_midway:
            return say("run.next_fix_only", flags="--yes", notice=account.notice_id)
        return say("run.next_apply")
    program = seen.step.argv[0] if seen.execution and not seen.execution.started else ""
    if " " in program or "=" in program:
        return say("run.next_shell")
    return handoff.next_step(seen, "unknown" if account.advice else seen.diagnosis.kind)


def _how_to_consent(account: Account, waiting: list[Obstacle]) -> Message:
    """Starting over is no help when half of a chain has run, or a rebase stands at a conflict."""
    flags = " ".join(dict.fromkeys(obstacle.flag for obstacle in waiting))
    choice, notice = waiting[0].choice, account.notice_id
    if choice is None or account.seen.execution is None:
        return say("run.next_resume" if account.run.is_flow else "run.next_flags", flags=flags)
    retry = choice.fix.retry
    if choice.fix.finishes:
        return say("run.next_fix_only", flags=flags, notice=notice)
    if account.run.is_flow:
        return say("run.next_resume", flags=flags)
    if retry and len(commands(retry.command)) < len(commands(account.step.command)):
        if choice.is_only_a_retry:
            return say("run.next_retry", flags=flags, command=shlex.join(retry.argv))
        return say("run.next_fix_then", flags=flags, notice=notice, command=retry.command)
    key = "run.next_flags" if choice.is_only_a_retry else "run.next_fix"
    return say(key, flags=flags, notice=notice)
