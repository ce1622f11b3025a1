"""The one command that a hand-off ends with."""

import shlex

from detour.catalog.registry import consent_names
from detour.core.config import removes_lock
from detour.core.config_parser import nearest
from detour.core.consent import REPEAT
from detour.core.kinds import KINDS
from detour.core.shell import commands
from detour.diagnose.remedies import NextStep
from detour.engine.commit_gate import must_commit_first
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


def ending(account: Account, seen: Observation) -> NextStep:
    """The failure's usual next step, unless what the run has tried calls for another."""
    if waiting := [obstacle for obstacle in account.obstacles if obstacle.flag]:
        consent, plain = _how_to_consent(account, seen, waiting), handoff.usual_step(seen)
        detour_id = waiting[0].record.routing.detour_id
        if removes_lock(detour_id or "") and seen.execution:  # the command asks, and has no flag
            return consent._replace(command=handoff.usual_step(seen, notice_id(account)).command)
        is_usual = detour_id == KINDS[seen.diagnosis.kind].detour
        if not (is_usual and plain.is_sure and plain.command) or account.run.is_flow:
            return consent
        if "detour run " in plain.command:  # the run knows best what is left of its own line
            return consent
        return plain._replace(advice=say("next.either", plain=plain.advice, other=consent.advice))
    if must_commit_first(account.notes):
        return NextStep()  # run again, the hook would pass and the unfixed commit would leave
    if fix := account.untried:
        command = (fix.retry or seen.step).command if fix.then is not Ending.LEFT else ""
        return NextStep(say("run.next_rerun", command=command), command) if command else NextStep()
    if account.run.options.dry_run and any(o.record.preview for o in account.obstacles):
        if has_stopped_midway(account, seen):
            return _by_fix("run.next_fix_only", account, "--yes")
        return NextStep(say("run.next_apply"))
    program = seen.step.argv[0] if seen.execution and not seen.execution.started else ""
    if " " in program or "=" in program:
        return NextStep(say("run.next_shell"))
    if advice(account):
        seen = seen._replace(diagnosis=seen.diagnosis._replace(kind="unknown"))
    return handoff.usual_step(seen)


def _by_fix(key: str, account: Account, flags: str, **more: str) -> NextStep:
    notice = notice_id(account)
    said = say(key, flags=flags, notice=notice, **more)
    return NextStep(said, f"detour fix {notice} {flags}")


def _how_to_consent(account: Account, seen: Observation, waiting: list[Obstacle]) -> NextStep:
    """Starting over is no help when half of a chain has run, or a rebase stands at a conflict."""
    flags = " ".join(dict.fromkeys(obstacle.flag for obstacle in waiting))
    fix = waiting[0].fix
    if fix and seen.execution and fix.then is Ending.FINISHED:
        return _by_fix("run.next_fix_only", account, flags)
    if account.run.is_flow:
        return NextStep(say("run.next_resume", flags=flags), f"detour resume {flags}")
    if fix is None or seen.execution is None:
        return NextStep(say("run.next_flags", flags=flags))
    retry = fix.retry
    is_a_part = retry and len(commands(retry.command)) < len(commands(account.step.command))
    if fix.is_only_a_retry:
        rest = shlex.join((retry if retry and is_a_part else account.step).argv)
        command = f"detour run {flags} -- {rest}"
        if is_a_part:
            return NextStep(say("run.next_retry", flags=flags, command=rest), command)
        return NextStep(say("run.next_flags_command", flags=flags, command=command), command)
    if retry and is_a_part:
        return _by_fix("run.next_fix_then", account, flags, command=retry.command)
    return _by_fix("run.next_fix", account, flags)
