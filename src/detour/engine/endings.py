"""The ways in which a step ends: its status, its notice, and what the user is told."""

import contextlib
import signal
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.model import Step
from detour.core.redaction import redact
from detour.diagnose.digest import cause_lines, fingerprint, is_answer
from detour.diagnose.explanation import route
from detour.engine import handoff
from detour.engine.choosing import Obstacle
from detour.engine.crashes import summarise_signal
from detour.engine.observing import Observation
from detour.engine.results import DetourRecord, NextAction, Status, StepResult
from detour.engine.run import Run
from detour.system import notices
from detour.text import Message, say, store

_FATAL = (signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS)
_EXCERPT, _KEPT_OUTPUT = 1000, 4000


class Account(NamedTuple):
    """All that happened to a step."""

    run: Run
    step: Step
    seen: Observation
    records: Sequence[DetourRecord]
    obstacles: Sequence[Obstacle]
    notes: Sequence[Message]
    attempts: Mapping[str, int]
    is_unrepeated: bool = False
    needs_person: bool = False

    def result(self, status: Status, action: NextAction, exit_code: int) -> StepResult:
        detours = (*self.records, *(obstacle.record for obstacle in self.obstacles))
        return StepResult(
            self.step.id, status, action, exit_code, detours=detours, detour_attempts=self.attempts
        )


def describe_failure(seen: Observation) -> dict[str, object]:
    """For the journal, from which recurring failures are grouped."""
    failure, diagnosis = seen.situation.failure, seen.diagnosis
    # Redacted before it is cut, since half of a secret is not recognised.
    output = redact(failure.output[-4 * _KEPT_OUTPUT :])
    cause = cause_lines(failure, diagnosis, _EXCERPT)
    return {
        "kind": diagnosis.kind,
        "command": failure.command,
        "exit_code": failure.exit_code,
        "fingerprint": fingerprint(failure, diagnosis),
        "cause": cause,
        "output": ("\n".join(cause) + "\n") * (len(output) > _KEPT_OUTPUT) + output[-_KEPT_OUTPUT:],
    }


def succeed(account: Account) -> StepResult:
    kept = [record for record in account.records if record.outcome == "verified"]
    if kept:
        account.run.options.tell(handoff.repaired(kept, account.notes))
    return account.result("REPAIRED" if kept else "PASSED", "CONTINUE", 0)


def cut_off(account: Account) -> StepResult:
    """The step was ended by a signal or a time limit, so there is nothing to diagnose."""
    run, execution = account.run, account.seen.execution
    assert execution is not None
    if execution.expired:
        limit = (
            account.step.timeout if execution.expired == "timeout" else account.step.idle_timeout
        )
        key = "run.timed_out" if execution.expired == "timeout" else "run.idle"
        headline = say(key, seconds=f"{limit:g}", waiting=execution.waited_for)
        return _hand_off(account, "FAILED", "ITERATE", headline, say("run.next_timeout"))
    number = execution.stopped_by or execution.signal
    if execution.passed and not run.is_flow:
        return account.result("PASSED", "CONTINUE", 0)
    code = 128 + number if run.is_flow else execution.exit_code
    summary = summarise_signal(number, run.oom_kills)
    text = handoff.compose(account.seen, summary, account.records, (), None, run.log.path).full
    return account.result("FAILED", "ESCALATE", code)._replace(signal=number, handoff=text)


def fail(account: Account) -> StepResult:
    seen, kind = account.seen, account.seen.diagnosis.kind
    code = seen.execution.exit_code if seen.execution else 1
    if not account.records and not account.obstacles and is_answer(seen.situation.failure):
        return account.result("FAILED", "ITERATE", code)
    status, action = _status(account)
    headline = say("run.unknown", code=code) if kind == "unknown" else say(f"kinds.{kind}")
    if kind == "unknown" and (account.records or account.obstacles or account.notes):
        headline = say("run.failed", code=code) if seen.execution else say("run.not_run")
    result = _hand_off(account, status, action, headline, _next_step(account, status))
    # A shell reports a child's death as 128 + the signal.
    if account.run.is_flow and code - 128 in _FATAL:
        return result._replace(signal=code - 128)
    return result


def _status(account: Account) -> tuple[Status, NextAction]:
    outcomes = {obstacle.record.outcome for obstacle in account.obstacles}
    if "needs-confirmation" in outcomes:
        return "NEEDS_CONFIRMATION", "CONFIRM"
    if account.is_unrepeated:
        return "FIX_APPLIED", "RERUN"
    if "limit-reached" in outcomes:
        advances = account.step.on_limit == "advance"
        return "LIMIT_REACHED", "ADVANCE_WITH_WARNINGS" if advances else "ESCALATE"
    needs_person = account.needs_person or KINDS[account.seen.diagnosis.kind].needs_person
    needs_person = needs_person or any(obstacle.needs_person for obstacle in account.obstacles)
    return "FAILED", "ESCALATE" if needs_person else "ITERATE"


def _next_step(account: Account, status: Status) -> Message | None:
    seen, kind = account.seen, account.seen.diagnosis.kind
    failure = seen.situation.failure
    if waiting := [obstacle for obstacle in account.obstacles if obstacle.flag]:
        flags = " ".join(dict.fromkeys(obstacle.flag for obstacle in waiting))
        if account.run.is_flow:
            return say("run.next_resume", flags=flags)
        if seen.execution is None or any(obstacle.needs_step for obstacle in waiting):
            return say("run.next_flags", flags=flags)
        return say("run.next_fix", flags=flags, notice=_notice_id(account))
    if status == "FIX_APPLIED":
        return say("run.next_rerun", command=failure.command) if failure.command else None
    if account.run.options.dry_run and any(o.record.preview for o in account.obstacles):
        return say("run.next_apply")
    # A detour that has looked knows better than the general advice, which may be the very harm.
    has_looked = any(record.detail for record in account.result(status, "ITERATE", 1).detours)
    return handoff.next_step(seen, "unknown" if has_looked else kind)


def _notice_id(account: Account) -> str:
    return notices.notice_id(account.step.command, account.step.cwd or account.run.cwd)


def _hand_off(
    account: Account, status: Status, action: NextAction, headline: Message, step: Message | None
) -> StepResult:
    run, seen = account.run, account.seen
    result = account.result(status, action, seen.execution.exit_code if seen.execution else 1)
    log = run.log.path if seen.execution else None
    text = handoff.compose(seen, headline, result.detours, account.notes, step, log)
    run.options.tell(text.shown)
    for obstacle in account.obstacles:
        _journal_obstacle(account, obstacle.record)
    if not account.obstacles and status == "FAILED":
        routing = route(seen.diagnosis, account.step.id, account.step.max_attempts)
        routing = routing._replace(
            decision="ESCALATE" if action == "ESCALATE" else "ITERATE", detour_id=None
        )
        result = result._replace(detours=(*result.detours, DetourRecord("handed-off", routing)))
    return result._replace(
        kind=seen.diagnosis.kind,
        fingerprint=fingerprint(seen.situation.failure, seen.diagnosis),
        handoff=text.full,
        notice=_leave_notice(account, status),
    )


def _journal_obstacle(account: Account, record: DetourRecord) -> None:
    account.run.journal.write(
        "detour-skipped",
        unit_id=account.step.id,
        detour_id=record.routing.detour_id,
        outcome=record.outcome,
        summary=record.summary and store(record.summary),
        detail=record.detail and store(record.detail),
    )


def _leave_notice(account: Account, status: Status) -> str | None:
    run, seen = account.run, account.seen
    if run.options.dry_run or status == "FIX_APPLIED" or not run.leaves_notices:
        return None
    waiting = next((o.record.routing.detour_id for o in account.obstacles if o.flag), None)
    with contextlib.suppress(OSError, DetourError):
        return notices.leave(
            run.root,
            account.step.cwd or run.cwd,
            seen.situation.failure._replace(command=account.step.command),
            seen.diagnosis.kind,
            seen.diagnosis.findings,
            detour_id=waiting,
            run_id=run.id,
        ).id
    return None
