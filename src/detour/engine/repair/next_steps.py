"""The one command that a hand-off ends with."""

import shlex

from detour.catalog.registry import consent_names
from detour.core.config_parser import nearest
from detour.core.consent import REPEAT
from detour.core.shell import commands
from detour.engine.repair import handoff
from detour.engine.repair.account import Account, Obstacle
from detour.engine.repair.observe import Observation
from detour.fix.proposal import Ending
from detour.store import notices
from detour.text import Message, say


def notice_id(account: Account) -> str:
    return notices.notice_id(account.step.command, account.step.cwd or account.run.cwd)


def has_stopped_midway(account: Account, seen: Observation) -> bool:
    """Whether the step left an operation, such as a merge, that a fix could finish."""
    fixes = (obstacle.fix for obstacle in account.obstacles)
    return seen.execution is not None and any(f and f.then is Ending.FINISHED for f in fixes)


def advice(account: Account) -> Message | None:
    """What a detour found. It outranks a kind's general advice, which may be the very harm."""
    records = (*account.records, *(each.record for each in account.obstacles if not each.flag))
    return next((handoff.outcome_line(each) for each in records if each.detail), None)


def misspellings(account: Account) -> list[Message]:
    """Names given to --allow that mean nothing, which may be why a fix waits for consent."""
    if not (waiting := [name for name, each in account.passed_over.items() if each and each.flag]):
        return []
    known = {REPEAT, *waiting, *consent_names(account.run.config)}
    unknown = sorted(account.run.options.allow - known)
    return [say("run.unknown_allow", name=name, nearest=nearest(name, known)) for name in unknown]


def next_step(account: Account, seen: Observation) -> Message | None:
    if waiting := [obstacle for obstacle in account.obstacles if obstacle.flag]:
        return _how_to_consent(account, seen, waiting)
    if fix := account.untried:
        command = (fix.retry or seen.step).command if fix.then is not Ending.LEFT else ""
        return say("run.next_rerun", command=command) if command else None
    if account.run.options.dry_run and any(o.record.preview for o in account.obstacles):
        if has_stopped_midway(account, seen):
            return say("run.next_fix_only", flags="--yes", notice=notice_id(account))
        return say("run.next_apply")
    program = seen.step.argv[0] if seen.execution and not seen.execution.started else ""
    if " " in program or "=" in program:
        return say("run.next_shell")
    return handoff.next_step(seen, "unknown" if advice(account) else seen.diagnosis.kind)


def _how_to_consent(account: Account, seen: Observation, waiting: list[Obstacle]) -> Message:
    """Starting over is no help when half of a chain has run, or a rebase stands at a conflict."""
    flags = " ".join(dict.fromkeys(obstacle.flag for obstacle in waiting))
    fix, notice = waiting[0].fix, notice_id(account)
    if fix is None or seen.execution is None:
        return say("run.next_resume" if account.run.is_flow else "run.next_flags", flags=flags)
    retry = fix.retry
    if fix.then is Ending.FINISHED:
        return say("run.next_fix_only", flags=flags, notice=notice)
    if account.run.is_flow:
        return say("run.next_resume", flags=flags)
    if retry and len(commands(retry.command)) < len(commands(account.step.command)):
        if fix.is_only_a_retry:
            return say("run.next_retry", flags=flags, command=shlex.join(retry.argv))
        return say("run.next_fix_then", flags=flags, notice=notice, command=retry.command)
    key = "run.next_flags" if fix.is_only_a_retry else "run.next_fix"
    return say(key, flags=flags, notice=notice)
