"""Pick the next fix for a step: one that is proposed, within the limit, and consented to."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from detour.catalog.registry import Candidate, candidates, fallback
from detour.core import consent
from detour.core.consent import REPEAT, LastRun, Need
from detour.core.django_loading import stopped_while_loading
from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.repeating import is_repeatable, only_compiles, reads_a_descriptor, reads_stdin
from detour.core.shell import commands
from detour.diagnose.explanation import Routing
from detour.engine import commit_gate
from detour.engine.checkpointed import forces_push, preview
from detour.engine.crashes import summarise_exception
from detour.engine.options import Question
from detour.engine.repair import handoff
from detour.engine.repair.account import Account, Obstacle
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord, Outcome
from detour.engine.run import Run
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Repeat
from detour.fix.suspicion import printed, start_of
from detour.fix.tasks import text_of
from detour.host.process import Execution
from detour.text import Message, say, verbatim


class Choice(NamedTuple):
    id: str
    fix: Fix
    routing: Routing
    preview: str
    repeat: Need  # what it takes to run the step again afterwards
    granted: Need = Need.NOTHING  # the consent that the fix itself has had

    def record(self, outcome: Outcome, detail: Message | None = None) -> DetourRecord:
        shown = self.preview if outcome == "needs-confirmation" else ""
        return DetourRecord(outcome, self.routing, verbatim(self.fix.summary), detail, (), shown)


class Chooser:
    def __init__(self, account: Account) -> None:
        self.account, self.run, self.step = account, account.run, account.step
        self._spent: dict[tuple[str, str], Obstacle] = {}  # fixes that failed, or were refused

    def has_candidates(self, seen: Observation) -> bool:
        return any(self._candidates(seen))

    def choose(self, seen: Observation) -> Choice | None:
        account = self.account
        if seen.execution and account.untried and account.untried.then is Ending.LEFT:
            return None  # the step is now the user's to run, and another fix would repeat it
        for candidate in self._candidates(seen):
            if (name := candidate.detour.id) in account.passed_over:
                continue
            first = account.passed_over.get(KINDS[candidate.kind].waits_for or name)
            if first and first.record.outcome != "limit-reached" and candidate.is_built_in:
                continue
            propose = partial(candidate.detour.propose, seen.situation)
            answer = self._consider(candidate, seen, propose, Need.NOTHING)
            if isinstance(answer, Choice):
                is_new = name not in account.unfinished
                account.attempts[name] = account.attempts.get(name, 0) + is_new
                account.unfinished.discard(name)
                return answer
            rival = account.passed_over.get(KINDS[candidate.kind].try_first or name)
            if answer and answer.record.outcome == "declined" and rival and rival.flag:
                answer = None  # its advice would contradict the fix that waits for consent
            account.passed_over[name] = answer
        return None

    def note_failure(self, choice: Choice) -> None:
        if not (isinstance(choice.fix.then, Repeat) and choice.fix.then.may_differ):
            obstacle = Obstacle(choice.record("limit-reached", say("run.would_repeat")))
            self.account.passed_over[choice.id] = self._spent[choice.id, choice.preview] = obstacle

    def _candidates(self, seen: Observation) -> Iterator[Candidate]:
        kind, account = seen.diagnosis.kind, self.account
        yield from candidates(seen.situation, kind)
        # Only a step that Detour ran can be run again to judge what an agent made of it.
        if seen.execution and not any(each.flag or each.needs_person for each in account.obstacles):
            task = partial(handoff.for_agent, seen, account.detours, self.run.log.path)
            yield from fallback(seen.situation, kind, task)

    def _consider(
        self, candidate: Candidate, seen: Observation, ask: Callable[[], Proposal], granted: Need
    ) -> Choice | Obstacle | None:
        if (fix := _answer(ask)) is None:
            return None
        detour, routing = candidate.detour, candidate.routing(seen.diagnosis, self.step)
        if isinstance(fix, Decline):
            declined = DetourRecord("declined", routing, detail=verbatim(fix.reason))
            return Obstacle(declined, fix.needs_person)
        need = consent.for_fix(detour.safety, detour.destructive, fix.safety, bool(fix.warning))
        goes_on = candidate.is_built_in and commit_gate.goes_on_from_failure(seen.situation, fix)
        shown, repeat = preview(fix, seen.situation.root), need_to_repeat(seen, fix, goes_on)
        choice = Choice(detour.id, fix, routing, shown, repeat, max(need, granted))
        if obstacle := self._obstacle(choice, seen, need):
            return obstacle
        if need > granted:
            warning = verbatim(fix.warning or say("run.destructive")) if need > Need.YES else None
            question = Question(detour.id, verbatim(fix.summary), shown, warning)
            answer = self.run.options.consent(question, *[candidate.kind] * candidate.is_built_in)
            if not answer:
                flag = f"--allow {detour.id}" if warning else "--yes"
                return self._withheld(choice, answer, flag, warning)
        if fix.prepare:
            return self._consider(candidate, seen, fix.prepare, choice.granted)
        if fix.is_only_a_retry and not (answer := may_repeat(self.run, seen, choice)):
            flag = f"--allow {REPEAT}" if repeat is Need.OWN_YES else "--yes"
            return self._withheld(choice, answer, flag, None)
        return choice

    def _obstacle(self, choice: Choice, seen: Observation, need: Need) -> Obstacle | None:
        """What no consent would lift."""
        fix, limit = choice.fix, self.step.max_attempts
        if need is Need.NEVER:
            return Obstacle(choice.record("declined", say("run.manual", fix=choice.preview)), True)
        if spent := self._spent.get((choice.id, choice.preview)):
            return spent
        is_new = choice.id not in self.account.unfinished
        if is_new and self.account.attempts.get(choice.id, 0) >= limit:
            return Obstacle(choice.record("limit-reached", say("run.attempts_used", count=limit)))
        if self.run.options.dry_run:
            return Obstacle(choice.record("proposed")._replace(preview=choice.preview), fix=fix)
        if fix.is_only_a_retry and choice.repeat is Need.NEVER and not fix.prepare:
            return Obstacle(choice.record("proposed", handoff.run_it_yourself(fix, seen)))
        return None

    def _withheld(
        self, choice: Choice, answer: bool | None, flag: str, warning: Message | None
    ) -> Obstacle:
        if answer is None:
            return Obstacle(choice.record("needs-confirmation", warning), flag=flag, fix=choice.fix)
        return self._spent.setdefault(
            (choice.id, choice.preview), Obstacle(choice.record("refused"))
        )


def _answer(ask: Callable[[], Proposal]) -> Proposal:
    """A detour that breaks is skipped: the user's failure matters more than ours."""
    try:
        proposal = ask()
    except DetourError as error:
        return Decline(error.message)
    except Exception as error:
        return Decline(say("run.detour_broke", error=summarise_exception(error)))
    if isinstance(proposal, Fix) and forces_push(proposal):
        return Decline(say("run.force_push"), needs_person=True)
    return proposal


def need_to_repeat(seen: Observation, fix: Fix | None = None, goes_on: bool = False) -> Need:
    """`goes_on`: the fix's retry holds only the command that failed, and those that never ran."""
    if seen.execution is None or (fix and not isinstance(fix.then, Repeat)):
        return Need.NEVER
    return consent.to_repeat(_last_run(seen, seen.execution, fix, goes_on))


def why_not_repeated(seen: Observation, choice: Choice) -> Message | None:
    if seen.execution is None:
        return None
    if choice.repeat is Need.OWN_YES:
        return say("run.marked_no_repeat")
    if choice.repeat is Need.YES:
        return say("run.not_a_check")
    last = _last_run(seen, seen.execution, choice.fix, False)
    return say("run.input_used" if last.used_input else "run.output_written")


def _last_run(seen: Observation, execution: Execution, fix: Fix | None, goes_on: bool) -> LastRun:
    step = seen.step
    line, parts = ((fix and fix.retry) or step).command, commands(step.command)
    missing = {finding.name for finding in seen.situation.of_kind("command-not-found")}
    was_not_found = execution.status == 127 and len(parts) == 1 and parts[0].words[0] in missing
    return LastRun(
        began=execution.started and not was_not_found,
        is_safe=goes_on
        or is_repeatable(line, seen.diagnosis.findings)
        or stopped_while_loading(step.command, printed(seen.situation))
        or only_compiles(text_of(line, start_of(seen.situation))),
        marked=step.repeat,
        used_input=execution.consumed_stdin or reads_a_descriptor(line),
        needs_input=reads_stdin(line) or reads_a_descriptor(line),
        wrote_output=execution.wrote_redirected,
    )


def may_repeat(run: Run, seen: Observation, choice: Choice) -> bool | None:
    """None: it takes a consent that nobody is there to give."""
    was_shown = choice.fix.retry and choice.granted  # the question about the fix named its retry
    if choice.repeat in (Need.NOTHING, Need.NEVER) or (choice.repeat is Need.YES and was_shown):
        return choice.repeat is not Need.NEVER
    summary = say("run.repeat", command=(choice.fix.retry or seen.step).command)
    if choice.repeat is Need.OWN_YES:
        return run.options.consent(Question(REPEAT, summary, "", say("run.marked_no_repeat")))
    return run.options.consent(Question(REPEAT, summary), choice.id, seen.diagnosis.kind)
