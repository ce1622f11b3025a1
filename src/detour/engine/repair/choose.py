"""Pick the next fix for a step: one that is proposed, within the limit, and consented to."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from detour.catalog.registry import CAUSES_FIRST, Candidate, candidates, consent_names
from detour.core.config_parser import nearest
from detour.core.errors import DetourError
from detour.core.model import Step
from detour.core.repeating import is_git_only, is_repeatable, reads_stdin
from detour.core.shell import commands
from detour.diagnose.digest import is_answer
from detour.diagnose.explanation import Routing, route
from detour.engine.checkpointed import forces_push, preview
from detour.engine.crashes import summarise_exception
from detour.engine.options import Question
from detour.engine.repair.handoff import for_agent
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord, Outcome
from detour.engine.run import Run
from detour.fix.proposal import Decline, Fix, Proposal
from detour.text import Message, say, verbatim

REPEAT = "repeat"  # the name that --allow takes for running a step again


class Choice(NamedTuple):
    id: str
    fix: Fix
    routing: Routing
    preview: str
    was_confirmed: bool = False
    continues_git: bool = False  # its retry holds a failed git command, and only what never ran

    @property
    def is_only_a_retry(self) -> bool:
        """Whether it is pointless unless the step is run again."""
        fix = self.fix
        return fix.retry is not None and bool(not fix.actions or fix.afterwards or fix.may_differ)

    def record(self, outcome: Outcome, detail: Message | None = None) -> DetourRecord:
        return DetourRecord(outcome, self.routing, verbatim(self.fix.summary), detail)


class Obstacle(NamedTuple):
    """Why a detour that fits the present failure is not being applied."""

    record: DetourRecord
    needs_person: bool = False
    flag: str = ""  # the flag that would give the consent that it lacks
    choice: Choice | None = None  # the fix that waits for it


class Chooser:
    def __init__(self, run: Run, step: Step, attempts: Mapping[str, int] | None) -> None:
        self.run, self.step = run, step
        self.attempts = dict(attempts or {})
        self._passed_over: dict[str, Obstacle | None] = {}
        self._spent: dict[tuple[str, str], Obstacle] = {}

    @property
    def obstacles(self) -> list[Obstacle]:
        return [obstacle for obstacle in self._passed_over.values() if obstacle]

    @property
    def misspellings(self) -> list[Message]:
        """Names given to --allow that mean nothing, which may be why a fix waits for consent."""
        waiting = [each.choice.id for each in self.obstacles if each.flag and each.choice]
        if not waiting:
            return []
        known = {REPEAT, *waiting, *consent_names(self.run.config)}
        return [
            say("run.unknown_allow", name=name, nearest=nearest(name, known))
            for name in sorted(self.run.options.allow - known)
        ]

    def start_afresh(self) -> None:
        """The step has run again, so every detour may have something new to say."""
        self._passed_over.clear()

    def give_up(self, choice: Choice) -> None:
        """It has done what it can about the present failure."""
        self._passed_over[choice.id] = None

    def note_failure(self, choice: Choice) -> None:
        if not choice.fix.may_differ:
            obstacle = Obstacle(choice.record("limit-reached", say("run.would_repeat")))
            self._passed_over[choice.id] = self._spent[choice.id, choice.preview] = obstacle

    def has_candidates(self, seen: Observation) -> bool:
        return any(self._candidates(seen, []))

    def _candidates(self, seen: Observation, tried: list[DetourRecord]) -> Iterator[Candidate]:
        kind = seen.diagnosis.kind
        yield from candidates(seen.situation, kind)
        is_blocked = any(obstacle.flag or obstacle.needs_person for obstacle in self.obstacles)
        if seen.situation.config.fallback_agent and not is_blocked and _suits_an_agent(seen):
            from detour.catalog.fallback import with_handoff

            records = [*tried, *(obstacle.record for obstacle in self.obstacles)]
            yield Candidate(with_handoff(for_agent(seen, records, self.run.log.path)), kind, False)

    def choose(self, seen: Observation, tried: list[DetourRecord]) -> Choice | None:
        for candidate in self._candidates(seen, tried):
            name = candidate.detour.id
            if name in self._passed_over:
                continue
            answer = self._consider(candidate, seen)
            if isinstance(answer, Choice):
                self.attempts[name] = self.attempts.get(name, 0) + 1
                return answer
            self._passed_over[name] = answer
        return None

    def _consider(self, candidate: Candidate, seen: Observation) -> Choice | Obstacle | None:
        proposal = _proposal(candidate, seen)
        if proposal is None:
            return None
        name, routing = candidate.detour.id, _routing(candidate, seen, self.step)
        if isinstance(proposal, Decline):
            declined = DetourRecord("declined", routing, detail=verbatim(proposal.reason))
            return Obstacle(declined, proposal.needs_person)
        choice = Choice(name, proposal, routing, preview(proposal, seen.situation.root))
        if candidate.is_built_in:
            choice = _continuing_git(choice, seen)
        if (proposal.safety or candidate.detour.safety) == "manual":
            return Obstacle(choice.record("declined", say("run.manual", fix=choice.preview)), True)
        if spent := self._spent.get((name, choice.preview)):
            return spent
        if self.attempts.get(name, 0) >= self.step.max_attempts:
            detail = say("run.attempts_used", count=self.step.max_attempts)
            return Obstacle(choice.record("limit-reached", detail))
        if self.run.options.dry_run:
            return Obstacle(
                choice.record("proposed")._replace(preview=choice.preview), choice=choice
            )
        return self._with_consent(candidate, choice, seen)

    def _with_consent(
        self, candidate: Candidate, choice: Choice, seen: Observation
    ) -> Choice | Obstacle:
        fix, detour = choice.fix, candidate.detour
        warning = verbatim(fix.warning) if fix.warning else None
        if detour.destructive and fix.safety != "auto":
            warning = warning or say("run.destructive")
        if choice.is_only_a_retry and repeat_rule(seen, choice) == "never":
            return Obstacle(choice.record("proposed", _run_it_yourself(fix, seen)))
        if warning or (fix.safety or detour.safety) != "auto":
            question = Question(choice.id, verbatim(fix.summary), choice.preview, warning)
            answer = self.run.options.consent(question, *[candidate.kind] * candidate.is_built_in)
            if not answer:
                flag = f"--allow {choice.id}" if warning else "--yes"
                return self._withheld(choice, answer, flag, warning)
            choice = choice._replace(was_confirmed=True)
        if choice.is_only_a_retry and not (answer := may_repeat(self.run, seen, choice)):
            flag = f"--allow {REPEAT}" if seen.step.repeat is False else "--yes"
            return self._withheld(choice, answer, flag, None)
        return choice

    def _withheld(
        self, choice: Choice, answer: bool | None, flag: str, warning: Message | None
    ) -> Obstacle:
        if answer is None:
            record = choice.record("needs-confirmation", warning)._replace(preview=choice.preview)
            return Obstacle(record, flag=flag, choice=choice)
        self._spent[choice.id, choice.preview] = Obstacle(choice.record("refused"))
        return self._spent[choice.id, choice.preview]


def _continuing_git(choice: Choice, seen: Observation) -> Choice:
    """In `git add . && git commit && git push`, go on from the command that failed."""
    situation, fix = seen.situation, choice.fix
    if situation.head_before is not None:
        from detour.engine.committing import stopped_before_committing

        if stopped_before_committing(situation, fix.retry or seen.step):
            return choice._replace(continues_git=True)
    is_from_git = any(finding.tool == "git" for finding in fix.findings)
    return choice._replace(
        continues_git=is_from_git and bool(fix.retry and is_git_only(fix.retry.command))
    )


def _suits_an_agent(seen: Observation) -> bool:
    """A fault in the code, of a step that Detour ran and so can run again to judge the result."""
    in_code = seen.diagnosis.kind in ("unknown", *CAUSES_FIRST)
    return in_code and seen.execution is not None and not is_answer(seen.situation.failure)


def _routing(candidate: Candidate, seen: Observation, step: Step) -> Routing:
    diagnosis, kind = seen.diagnosis, candidate.kind
    if kind != diagnosis.kind:
        findings = seen.situation.of_kind(kind)
        signature = {"type": kind.replace("-", "_"), "count": len(findings)}
        diagnosis = diagnosis._replace(kind=kind, findings=findings, signature=signature)
    routing = route(diagnosis, step.id, step.max_attempts)
    if not candidate.is_built_in:
        routing = routing._replace(reason=say("custom.matched", detour=candidate.detour.id))
    return routing._replace(decision="DETOUR", detour_id=candidate.detour.id)


def _proposal(candidate: Candidate, seen: Observation) -> Proposal:
    """A detour that breaks is skipped: the user's failure matters more than ours."""
    try:
        proposal = candidate.detour.propose(seen.situation)
    except DetourError as error:
        return Decline(error.message)
    except Exception as error:
        return Decline(say("run.detour_broke", error=summarise_exception(error)))
    if isinstance(proposal, Fix) and forces_push(proposal):
        return Decline(say("run.force_push"), needs_person=True)
    return proposal


def _run_it_yourself(fix: Fix, seen: Observation) -> Message:
    retry = fix.retry or seen.step
    changed = {k: v for k, v in retry.env.items() if seen.step.env.get(k) != v}
    words = [_assignment(name, value, seen.situation.env) for name, value in changed.items()]
    if retry.cwd and retry.cwd != seen.step.cwd:
        words.insert(0, f"cd {shlex.quote(retry.cwd)} &&")
    return say("run.run_it_yourself", command=" ".join([*words, retry.command]))


def _assignment(name: str, value: str, env: Mapping[str, str]) -> str:
    added = value.removesuffix(f":{env.get(name)}")
    return f"{name}={shlex.quote(added)}" + f':"${name}"' * (added != value)


def repeat_rule(seen: Observation, choice: Choice | None = None) -> str:
    """Whether the step may run again: "yes", "confirm", "own consent" or "never"."""
    execution, step = seen.execution, seen.step
    if execution is None or (choice and not choice.fix.repeats):
        return "never"
    line = ((choice and choice.fix.retry) or step).command
    if not execution.started or (execution.status == 127 and _is_one_program(step.command, seen)):
        return "yes"
    is_safe = step.repeat or is_repeatable(line, seen.diagnosis.findings)
    is_safe = is_safe or bool(choice and choice.continues_git)
    if execution.consumed_stdin and (not is_safe or reads_stdin(line)):
        return "never"
    if not is_safe and execution.wrote_redirected and step.repeat is None:
        return "never"
    if step.repeat is False:
        return "own consent"
    return "yes" if is_safe else "confirm"


def _is_one_program(line: str, seen: Observation) -> bool:
    """Whether the line is just the program that the shell could not find, so that nothing ran."""
    missing = {finding.name for finding in seen.situation.of_kind("command-not-found")}
    parts = commands(line)
    return len(parts) == 1 and parts[0].words[0] in missing


def may_repeat(run: Run, seen: Observation, choice: Choice) -> bool | None:
    """None: it takes a consent that nobody is there to give."""
    rule = repeat_rule(seen, choice)
    if rule in ("yes", "never") or (
        rule == "confirm" and choice.was_confirmed and choice.fix.retry
    ):
        return rule != "never"
    summary = say("run.repeat", command=(choice.fix.retry or seen.step).command)
    warning = say("run.marked_no_repeat") if rule == "own consent" else None
    names = () if warning else (choice.id, seen.diagnosis.kind)
    return run.options.consent(Question(REPEAT, summary, "", warning), *names)
