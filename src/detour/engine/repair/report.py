"""The ways in which a step ends: its status, its notice, and what the user is told."""

import contextlib
import signal

from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.redaction import redact
from detour.diagnose.digest import cause_lines, fingerprint, is_answer
from detour.diagnose.explanation import route
from detour.engine.crashes import summarise_signal
from detour.engine.notice_scene import scene_for
from detour.engine.repair import handoff
from detour.engine.repair.account import Account
from detour.engine.repair.next_steps import next_step
from detour.engine.repair.observe import Observation, workplace
from detour.engine.results import DetourRecord, NextAction, Status, StepResult
from detour.store import notices
from detour.text import Message, say, store

_FATAL = (signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS)
_EXCERPT, _KEPT_OUTPUT = 1000, 4000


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
    if execution.write_error:
        headline = say("run.output_lost", error=execution.write_error)
        return _hand_off(account, "FAILED", "ESCALATE", headline, None)
    number = execution.stopped_by or execution.signal
    if execution.passed and not run.is_flow:
        return account.result("PASSED", "CONTINUE", 0)
    code = 128 + number if run.is_flow else execution.exit_code
    summary = summarise_signal(number, run.oom_kills)
    text = handoff.compose(account.seen, summary, account.records, (), None, run.log.path).full
    return account.result("FAILED", "ESCALATE", code)._replace(signal=number, handoff=text)


def fail(account: Account) -> StepResult:
    seen = account.seen
    code = seen.execution.exit_code if seen.execution else 1
    if not account.records and not account.obstacles and is_answer(seen.situation.failure):
        return account.result("FAILED", "ITERATE", code)
    status, action = _status(account)
    result = _hand_off(
        account, status, action, _headline(account, code), next_step(account, status)
    )
    # A shell reports a child's death as 128 + the signal.
    if account.run.is_flow and code - 128 in _FATAL:
        return result._replace(signal=code - 128)
    return result


def _headline(account: Account, code: int) -> Message:
    kind, has_run = account.seen.diagnosis.kind, account.seen.execution is not None
    if kind != "unknown":
        return say(f"kinds.{kind}")
    if not (account.records or account.obstacles or account.notes):
        return say("run.unknown", code=code) if has_run else say("run.unknown_output")
    if has_run:
        return say("run.failed", code=code)
    return say("run.step_not_run" if account.run.is_flow else "run.not_run")


def _status(account: Account) -> tuple[Status, NextAction]:
    outcomes = {obstacle.record.outcome for obstacle in account.obstacles}
    if "needs-confirmation" in outcomes:
        return "NEEDS_CONFIRMATION", "CONFIRM"
    if account.rerun is not None:
        return "FIX_APPLIED", "RERUN"
    advances = account.step.on_limit == "advance"
    # A detour that has fixed what it can, and declines the rest, is at its limit too.
    is_spent = any(each.record.routing.detour_id in account.attempts for each in account.obstacles)
    if "limit-reached" in outcomes or (advances and is_spent):
        return "LIMIT_REACHED", "ADVANCE_WITH_WARNINGS" if advances else "ESCALATE"
    needs_person = account.needs_person or KINDS[account.seen.diagnosis.kind].needs_person
    needs_person = needs_person or any(obstacle.needs_person for obstacle in account.obstacles)
    return "FAILED", "ESCALATE" if needs_person else "ITERATE"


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
        notice=_leave_notice(account, status, headline),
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


def _leave_notice(account: Account, status: Status, headline: Message) -> str | None:
    run, seen = account.run, account.seen
    if not run.leaves_notices or (run.options.dry_run and not account.has_stopped_midway):
        return None
    if status == "FIX_APPLIED":
        notices.close(run.root, account.notice_id)
        return None
    waiting = next((o.record.routing.detour_id for o in account.obstacles if o.flag), None)
    failure = seen.situation.failure._replace(command=account.step.command)
    # A retry may have failed in another environment than the step's own.
    step = account.step._replace(cwd=account.step.cwd or run.cwd, env=seen.step.env)
    cwd = workplace(run, step, step.command)
    situation = seen.situation._replace(cwd=cwd, step=step, failure=failure)
    with contextlib.suppress(OSError, DetourError):
        return notices.leave(
            run.root,
            step.cwd,
            failure,
            seen.diagnosis.kind,
            seen.diagnosis.findings,
            detour_id=waiting,
            run_id=run.id,
            advice=headline if seen.was_cut_off else account.advice,
            scene=scene_for(situation),
        ).id
    return None
