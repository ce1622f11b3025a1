"""The loop: observe, choose, attempt, and back to the step, until it passes or nothing is left.

It ends because every turn uses up an attempt of some detour, or one of its few phases.
"""

from collections.abc import Callable, Mapping

from detour.core.consent import Need
from detour.core.errors import DetourError
from detour.core.kinds import strongest
from detour.core.model import Diagnosis, Finding, Step
from detour.core.verdict import MAX_PHASES, reveals_more
from detour.engine import commit_gate, twins
from detour.engine.notice_scene import IN_THE_FILE, scene_for
from detour.engine.repair import next_steps, report
from detour.engine.repair.account import Account
from detour.engine.repair.attempt import Attempt
from detour.engine.repair.choose import Choice, Chooser, need_to_repeat
from detour.engine.repair.observe import Observation, observe
from detour.engine.results import StepResult
from detour.engine.run import Run
from detour.store.notices import Notice
from detour.store.turns import repaired_by_another, writing
from detour.text import Message


class Loop:
    def __init__(self, run: Run, step: Step, attempts: Mapping[str, int] | None = None) -> None:
        self.run, self.account = run, Account(run, step, attempts)
        self.chooser = Chooser(self.account)

    def finish(self, seen: Observation) -> StepResult:
        return report.end(self.account, self.repair(seen))

    def repair(
        self, seen: Observation, objection: Callable[[], Message | None] = lambda: None
    ) -> Observation:
        """Returns the last that was seen. `objection` is asked once it is this run's turn."""
        if seen.passed or seen.was_cut_off:
            return seen
        report.journal_failure(self.account, seen)
        if not self.chooser.has_candidates(seen):
            return seen
        try:
            with writing(self.run.root, self.run.options.tell):
                if reason := objection():
                    self.account.decline_all(seen, reason)
                    return seen
                seen = self._refreshed(seen)
                found, alike = seen.diagnosis.findings, self._twins(seen)  # before HEAD may move
                while not (seen.passed or seen.was_cut_off or self.account.is_finished):
                    if not (choice := self.chooser.choose(seen)):
                        break
                    seen = self._attempt(choice, seen)
                twins.close_fixed(self.run.root, alike, found, self.account.fixed)
        except DetourError as error:  # no lock or no checkpoint, and so no fix
            self.account.notes.append(error.message)
        return seen

    def _twins(self, seen: Observation) -> list[Notice]:
        """`detour fix`, which has run nothing, goes by the scene of its notice."""
        if seen.execution is None:
            return []
        own, scene = next_steps.notice_id(self.account), lambda: scene_for(seen.situation)
        return twins.showing(self.run.root, seen.step.cwd, seen.diagnosis.findings, scene, own)

    def _attempt(self, choice: Choice, seen: Observation) -> Observation:
        record, again, notes = Attempt(self.run, choice, seen).make()
        account = self.account
        account.records.append(record)
        account.notes += notes
        if record.outcome == "rolled-back":
            self.chooser.note_failure(choice)
            return again or seen
        if record.outcome == "verified" and not choice.fix.is_only_a_retry:
            account.fixed += choice.fix.findings
            account.is_all_aimed_at |= not choice.fix.findings
        account.leftovers[choice.id] = choice.fix.leaves
        if again:
            account.start_afresh()
            made = sum(each.routing.detour_id == choice.id for each in account.records)
            findings = seen.diagnosis.findings, choice.fix.findings, again.diagnosis.findings
            if made < MAX_PHASES and reveals_more(*findings):
                account.unfinished.add(choice.id)
        else:
            account.passed_over[choice.id] = None  # it has done what it can about this failure
            if record.outcome == "verified":
                account.untried = choice.fix
        return again or seen

    def _refreshed(self, seen: Observation) -> Observation:
        """Another run may have repaired this very failure while this one waited for its turn."""
        if not repaired_by_another(self.run.root, self.run.id, seen.began):
            return seen
        is_safe = need_to_repeat(seen) is Need.NOTHING
        if is_safe and not commit_gate.would_miss_anothers_fix(seen.situation):
            return observe(self.run, seen.step)
        return _less_outdated(seen) if seen.execution else seen


def _less_outdated(seen: Observation) -> Observation:
    """Without what was found in files that have changed since, as by a Detour in git's hook."""

    def is_outdated(finding: Finding) -> bool:
        path = seen.situation.locate(finding.path) if finding.kind in IN_THE_FILE else None
        return path is not None and path.stat().st_mtime > seen.began

    findings = tuple(each for each in seen.diagnosis.findings if not is_outdated(each))
    if findings == seen.diagnosis.findings:
        return seen
    diagnosis = Diagnosis.of(strongest(each.kind for each in findings), findings)
    return seen._replace(situation=seen.situation._replace(findings=findings), diagnosis=diagnosis)
