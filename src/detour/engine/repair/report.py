"""The ways in which a step ends: its status, its notice, and what the user is told."""

import contextlib
import signal

from detour.catalog import checkout
from detour.core.config import removes_lock
from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.redaction import redact
from detour.diagnose.digest import cause_lines, fingerprint, is_answer
from detour.diagnose.explanation import route
from detour.diagnose.headline import first_sentence
from detour.diagnose.remedies import NextStep
from detour.engine import earlier_runs
from detour.engine.checkpointed import kept_preview, later_preview
from detour.engine.crashes import summarise_signal
from detour.engine.notice_scene import scene_for
from detour.engine.repair import handoff, next_steps
from detour.engine.repair.account import Account
from detour.engine.repair.observe import Observation, workplace
from detour.engine.results import DetourRecord, NextAction, Status, StepResult
from detour.store import notices
from detour.text import Message, say, store

_FATAL = (signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS)
_EXCERPT, _KEPT_OUTPUT = 1000, 4000
_MOST_CAUSES, _MAX_CAUSE = 2, 200


def journal_failure(account: Account, seen: Observation) -> None:
    """Recurring failures are grouped from these."""
    failure, diagnosis = seen.situation.failure, seen.diagnosis
    # Redacted before it is cut, since half of a secret is not recognised.
    output = redact(failure.output[-4 * _KEPT_OUTPUT :])
    cause = cause_lines(failure, diagnosis, _EXCERPT)
    account.run.journal.write(
        "failure",
        unit_id=account.step.id,
        kind=diagnosis.kind,
        command=failure.command,
        exit_code=failure.exit_code,
        fingerprint=fingerprint(failure, diagnosis),
        cause=cause,
        broken_readers=diagnosis.broken or None,
        output=("\n".join(cause) + "\n") * (len(output) > _KEPT_OUTPUT) + output[-_KEPT_OUTPUT:],
    )


def end(account: Account, seen: Observation) -> StepResult:
    if seen.passed or account.is_finished:
        account.passed_over.clear()
        if kept := [record for record in account.records if record.outcome == "verified"]:
            account.run.options.tell(handoff.repaired(kept, account.remarks))
        return result(account, "REPAIRED" if kept else "PASSED", "CONTINUE", 0)
    return _cut_off(account, seen) if seen.was_cut_off else fail(account, seen)


def result(account: Account, status: Status, action: NextAction, exit_code: int) -> StepResult:
    done = StepResult(account.step.id, status, action, exit_code, detours=account.detours)
    return done._replace(detour_attempts=account.attempts, notes=tuple(account.remarks))


def _cut_off(account: Account, seen: Observation) -> StepResult:
    """The step was ended by a signal or a time limit, so there is nothing to diagnose."""
    run, step, execution = account.run, account.step, seen.execution
    assert execution is not None
    if execution.expired:
        limit = step.timeout if execution.expired == "timeout" else step.idle_timeout
        key = "run.timed_out" if execution.expired == "timeout" else "run.idle"
        headline = say(key, seconds=f"{limit:g}", waiting=execution.waited_for)
        following = NextStep(say("run.next_timeout"))
        return _hand_off(account, seen, "FAILED", "ITERATE", headline, following)
    if execution.write_error:
        headline = say("run.output_lost", error=execution.write_error)
        return _hand_off(account, seen, "FAILED", "ESCALATE", headline, NextStep())
    number = execution.stopped_by or execution.signal
    if execution.passed and not run.is_flow:
        return result(account, "PASSED", "CONTINUE", 0)
    code = 128 + number if run.is_flow else execution.exit_code
    summary = summarise_signal(number, run.oom_kills)
    text = handoff.compose(seen, summary, account.records, (), None, run.log.path).full
    return result(account, "FAILED", "ESCALATE", code)._replace(signal=number, handoff=text)


def fail(account: Account, seen: Observation, *, needs_person: bool = False) -> StepResult:
    code = seen.execution.exit_code if seen.execution else 1
    if not account.detours and is_answer(seen.situation.failure):
        return result(account, "FAILED", "ITERATE", code)
    account.notes += [
        *earlier_runs.sentences(seen.history, account.run),
        *_hidden_causes(account, seen),
        *next_steps.misspellings(account),
    ]
    if not account.untried:
        spoken = {record.routing.detour_id for record in account.detours}
        began = account.run.began if seen.execution and not account.records else 0
        remarks = checkout.remarks(seen.situation, seen.diagnosis.kind, spoken, began)
        account.notes += [each for each in remarks if not _repeats_a_reason(account, each)]
    status, action = _status(account, needs_person or KINDS[seen.diagnosis.kind].needs_person)
    headline, step = _headline(account, seen, code), next_steps.ending(account, seen)
    ended = _hand_off(account, seen, status, action, headline, step)
    # A shell reports a child's death as 128 + the signal.
    is_fatal = account.run.is_flow and code - 128 in _FATAL
    return ended._replace(signal=code - 128) if is_fatal else ended


def _hidden_causes(account: Account, seen: Observation) -> list[Message]:
    if not seen.was_hidden or account.untried:
        return []
    causes = {}
    for each in seen.diagnosis.findings:
        path = seen.situation.locate(each.path)
        place = f"{seen.situation.relative(path)}:{each.line}" if path else each.test
        causes[place] = say("near.hidden", cause=f"{place}: {redact(each.message)[:_MAX_CAUSE]}")
    return list(causes.values())[:_MOST_CAUSES]


def _repeats_a_reason(account: Account, remark: Message) -> bool:
    """Of a rename that a fixer has told, only the commit that made it would be news."""
    is_told = any(
        each.detail and each.detail.key == "imports.was_renamed" for each in account.detours
    )
    return (
        is_told and remark.key == "drift.renamed" and str(say("drift.uncommitted")) in str(remark)
    )


def _headline(account: Account, seen: Observation, code: int) -> Message:
    kind = seen.diagnosis.kind
    general = _of_unknown(account, seen, code) if kind == "unknown" else None
    return first_sentence(kind, seen.diagnosis.findings, account.run.root, general)


def _of_unknown(account: Account, seen: Observation, code: int) -> Message:
    has_run = seen.execution is not None
    if not (account.detours or (account.remarks and not any(seen.history))):
        return say("run.unknown", code=code) if has_run else say("run.unknown_output")
    if has_run:
        return say("run.failed", code=code)
    return say("run.step_not_run" if account.run.is_flow else "run.not_run")


def _status(account: Account, needs_person: bool) -> tuple[Status, NextAction]:
    outcomes = {obstacle.record.outcome for obstacle in account.obstacles}
    if "needs-confirmation" in outcomes:
        return "NEEDS_CONFIRMATION", "CONFIRM"
    if account.untried:
        return "FIX_APPLIED", "RERUN"
    advances = account.step.on_limit == "advance"
    # A detour that has fixed what it can, and declines the rest, is at its limit too.
    is_spent = any(each.record.routing.detour_id in account.attempts for each in account.obstacles)
    if "limit-reached" in outcomes or (advances and is_spent):
        return "LIMIT_REACHED", "ADVANCE_WITH_WARNINGS" if advances else "ESCALATE"
    needs_person = needs_person or any(obstacle.needs_person for obstacle in account.obstacles)
    return "FAILED", "ESCALATE" if needs_person else "ITERATE"


def _hand_off(
    account: Account,
    seen: Observation,
    status: Status,
    action: NextAction,
    headline: Message,
    step: NextStep,
) -> StepResult:
    run = account.run
    ended = result(account, status, action, seen.execution.exit_code if seen.execution else 1)
    log = run.log.path if seen.execution else None
    text = handoff.compose(seen, headline, ended.detours, ended.notes, step.advice, log)
    if step.command and redact(step.command) != step.command:
        step = step._replace(command=None)  # with its secret taken out, it would not work
    run.options.tell(text.shown)
    for obstacle in account.obstacles:
        _journal_obstacle(account, obstacle.record)
    run.journal.write(
        "hand-off",
        unit_id=account.step.id,
        summary=store(headline),
        cause=text.cause,
        flaky=seen.history.flaky,
        next_command=step.command,
    )
    if not account.obstacles and status == "FAILED":
        routing = route(seen.diagnosis, account.step.id, account.step.max_attempts)
        routing = routing._replace(
            decision="ESCALATE" if action == "ESCALATE" else "ITERATE", detour_id=None
        )
        ended = ended._replace(detours=(*ended.detours, DetourRecord("handed-off", routing)))
    return ended._replace(
        kind=seen.diagnosis.kind,
        fingerprint=fingerprint(seen.situation.failure, seen.diagnosis),
        handoff=text.full,
        history=seen.history._asdict(),
        notice=_leave_notice(account, seen, status, headline, step),
        next_step=step.advice,
        next_command=step.command,
    )


def _journal_obstacle(account: Account, record: DetourRecord) -> None:
    account.run.journal.write(
        "detour-skipped",
        unit_id=account.step.id,
        detour_id=record.routing.detour_id,
        outcome=record.outcome,
        summary=record.summary and store(record.summary),
        detail=record.detail and store(record.detail),
        preview=kept_preview(record.preview),
    )


def _waiting_fixes(account: Account, seen: Observation) -> list[dict[str, object]]:
    return [
        {
            "detour_id": each.record.routing.detour_id,
            "summary": store(each.record.summary),
            "preview": later_preview(each.fix, seen.situation.root),
            "warning": each.record.detail and store(each.record.detail),
        }
        for each in account.obstacles
        if each.flag and each.fix and each.record.summary
    ]


def _leave_notice(
    account: Account, seen: Observation, status: Status, headline: Message, following: NextStep
) -> str | None:
    run, has_stopped_midway = account.run, next_steps.has_stopped_midway(account, seen)
    if not run.leaves_notices or (run.options.dry_run and not has_stopped_midway):
        return None
    if status == "FIX_APPLIED":
        notices.close(run.root, next_steps.notice_id(account))
        return None
    waiting = next((o.record.routing.detour_id for o in account.obstacles if o.flag), None)
    if waiting and following.command and run.options.streams.held:  # the shell takes no flags
        following = following._replace(advice=say("shell.next_command", command=following.command))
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
            advice=headline if seen.was_cut_off else next_steps.advice(account),
            next_step=None if removes_lock(waiting or "") else following.advice,
            next_command=following.command,
            fixes=_waiting_fixes(account, seen),
            scene=scene_for(situation),
        ).id
    return None
