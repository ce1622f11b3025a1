"""The loop: diagnose, choose, attempt, and back to the step, until it passes or nothing is left.

It ends because every turn uses up an attempt of some detour.
"""

from collections.abc import Mapping

from detour.core.errors import DetourError
from detour.core.model import Failure, Step
from detour.core.shell import commands
from detour.diagnose.status import works_with_git
from detour.engine.repair import report
from detour.engine.repair.account import Account
from detour.engine.repair.attempt import Attempt
from detour.engine.repair.choose import Choice, Chooser, repeat_rule
from detour.engine.repair.observe import Observation, examine, hear_of, observe
from detour.engine.results import DetourRecord, StepResult
from detour.engine.run import Run
from detour.host.process import Execution
from detour.store.turns import repaired_by_another, writing
from detour.text import Message, verbatim


class Loop:
    def __init__(self, run: Run, step: Step, attempts: Mapping[str, int] | None = None) -> None:
        self.run, self.step = run, step
        self.chooser = Chooser(run, step, attempts)
        self.records: list[DetourRecord] = []
        self.notes: list[Message] = []
        self.leftovers: dict[str, list[Message]] = {}  # by detour, as of its latest fix
        self.is_finished = False  # a fix completed the step's work
        self.rerun: str | None = None  # as in `Account`

    def run_step(self) -> StepResult:
        if self.step.needs_upstream and (stop := self._catch_up()):
            return stop
        return self.end(self.repair(observe(self.run, self.step)))

    def carry_on(self, execution: Execution) -> StepResult:
        return self.end(self.repair(examine(self.run, self.step, execution)))

    def repair(self, seen: Observation) -> Observation:
        """Returns the last that was seen of the step."""
        if seen.passed or seen.was_cut_off:
            return seen
        self.run.journal.write("failure", unit_id=self.step.id, **report.describe_failure(seen))
        if not self.chooser.has_candidates(seen):
            return seen
        try:
            with writing(self.run.root, self.run.options.tell):
                seen = self._refreshed(seen)
                while not (seen.passed or seen.was_cut_off or self.is_finished):
                    if not (choice := self.chooser.choose(seen, self.records)):
                        break
                    seen = self._attempt(choice, seen)
        except DetourError as error:  # no lock or no checkpoint, and so no fix
            self.notes.append(error.message)
        return seen

    def _attempt(self, choice: Choice, seen: Observation) -> Observation:
        record, again, notes = Attempt(self.run, choice, seen).make()
        self.records.append(record)
        self.notes += notes
        if record.outcome == "rolled-back":
            self.chooser.note_failure(choice)
            return again or seen
        self.leftovers[choice.id] = [*map(verbatim, choice.fix.leaves)]
        if record.outcome == "stopped-short":
            self.chooser.give_up(choice)
        elif again:
            self.chooser.start_afresh()
            self.rerun = None
        else:
            self.chooser.give_up(choice)
            self.rerun = (choice.fix.retry or seen.step).command if choice.fix.repeats else ""
            self.is_finished = choice.fix.finishes
        return again or seen

    def _refreshed(self, seen: Observation) -> Observation:
        """Another run may have repaired this very failure while we waited for our turn."""
        failed_a_check = any(finding.tool != "git" for finding in seen.diagnosis.findings)
        if failed_a_check and works_with_git(commands(seen.step.command)):
            return seen  # that repair is neither staged nor committed, so git would leave it out
        is_stale = repaired_by_another(self.run.root, self.run.id, seen.began)
        return observe(self.run, seen.step) if is_stale and repeat_rule(seen) == "yes" else seen

    def _catch_up(self) -> StepResult | None:
        """Integrate the upstream's commits first. Returns a result if the step must not run."""
        from detour.engine.upstream import measure

        nothing_run = self.step._replace(argv=())
        seen = hear_of(self.run, nothing_run, Failure("", self.step.command))
        try:
            behind = measure(seen.situation.cwd)
        except DetourError as error:
            self.notes.append(error.message)
            return report.fail(self.account(seen)._replace(needs_person=True))
        if behind:
            seen = self.repair(hear_of(self.run, nothing_run, seen.situation.failure, behind))
            if self.rerun is None:
                return self.end(seen)
            self.rerun, self.is_finished = None, False
            self.chooser.start_afresh()
        return None

    def account(self, seen: Observation) -> Account:
        obstacles = [] if seen.passed or self.is_finished else self.chooser.obstacles
        declined = {o.record.routing.detour_id for o in obstacles if o.record.outcome == "declined"}
        left = (
            each for name, many in self.leftovers.items() if name not in declined for each in many
        )
        notes, attempts = [*self.notes, *left], self.chooser.attempts
        return Account(self.run, self.step, seen, self.records, obstacles, notes, attempts)

    def end(self, seen: Observation) -> StepResult:
        account = self.account(seen)
        if seen.passed or self.is_finished:
            return report.succeed(account)
        if seen.was_cut_off:
            return report.cut_off(account)
        notes = [*account.notes, *self.chooser.misspellings]
        return report.fail(account._replace(rerun=self.rerun, notes=notes))
