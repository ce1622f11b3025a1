"""One attempt: checkpoint, fix, check, repeat the step, then keep the fix or roll it back."""

from typing import NamedTuple

from detour.core.errors import DetourError, StoppedShortError
from detour.diagnose.narrowing import narrow_argv
from detour.engine import commit_gate
from detour.engine.checkpointed import apply, new_checkpoint
from detour.engine.repair import handoff
from detour.engine.repair.choose import Choice, may_repeat, why_not_repeated
from detour.engine.repair.judge import broken_test, objection, trial
from detour.engine.repair.observe import ASIDE, Observation, observe
from detour.engine.results import DetourRecord, Outcome
from detour.engine.run import Run
from detour.fix.files import WriteFile
from detour.fix.proposal import Repeat
from detour.store.turns import note_repair
from detour.text import Message, say, store, verbatim

SLOW_SUITE = 5.0  # seconds; below it, trying the failed tests first costs more than it saves


class Result(NamedTuple):
    record: DetourRecord
    again: Observation | None = None  # the step as repeated with the fix in place
    notes: tuple[Message, ...] = ()


class Attempt:
    def __init__(self, run: Run, choice: Choice, seen: Observation) -> None:
        self.run, self.choice, self.fix, self.seen = run, choice, choice.fix, seen
        self.notes = [verbatim(note) for note in self.fix.notes]
        self.again: Observation | None = None

    def make(self) -> Result:
        self.checkpoint = new_checkpoint(self.run, self.choice.id, self.fix.together)
        self._journal("detour-start", routing=self.choice.routing.as_json())
        self.run.options.tell(say("run.applying", detour=self.choice.id, summary=self._summary))
        try:
            problem = self._try()
        except StoppedShortError as stop:
            self.again = None  # however the step fared, the user has something to do first
            return self._end("stopped-short", stop.message)
        except DetourError as error:
            problem = error.message
        except BaseException:
            ended = self._end(
                "verified" if self.checkpoint.stage == "kept" else "rolled-back", None
            )
            changed = ended.record.changed
            for note in (*ended.notes, *[say("run.changed", files=changed)] * bool(changed)):
                self.run.options.tell(note)
            raise
        return self._end("rolled-back" if problem else "verified", problem)

    @property
    def _summary(self) -> Message:
        return verbatim(self.fix.summary)

    def _try(self) -> Message | None:
        """Returns why the fix must not stay."""
        fix = self.fix
        apply(fix.actions, self.checkpoint)
        if fix.check and (problem := fix.check()):
            return verbatim(problem)
        is_repeated, situation = isinstance(fix.then, Repeat), self.seen.situation
        wait = commit_gate.after_fix(situation, self.checkpoint) if is_repeated else None
        if fix.check and not fix.afterwards:
            self.checkpoint.set_stage("kept")
        if not is_repeated:
            return None
        if wait := wait or commit_gate.before_repeat(situation, fix, self.checkpoint):
            self.notes.append(verbatim(wait))
            return None
        if not (fix.is_only_a_retry or may_repeat(self.run, self.seen, self.choice)):
            self.notes += filter(None, [why_not_repeated(self.seen, self.choice)])
            return None
        return self._try_failed_tests() or self._repeat()

    def _try_failed_tests(self) -> Message | None:
        execution = self.seen.execution
        if execution is None or execution.seconds < SLOW_SUITE:
            return None
        step = self.fix.retry or self.seen.step
        tests = list(dict.fromkeys(finding.test for finding in self.fix.findings if finding.test))
        if not (argv := tests and narrow_argv(step.argv, tests)):
            return None
        narrow = observe(self.run, step._replace(argv=argv), ASIDE)
        is_settled = narrow.passed or narrow.was_cut_off
        return None if is_settled else objection(self.fix, self.seen, narrow, self.checkpoint)

    def _repeat(self) -> Message | None:
        if self.run.stopped_by:
            raise KeyboardInterrupt
        try:
            again = self.again = observe(self.run, self.fix.retry or self.seen.step)
        finally:
            apply(self.fix.afterwards, self.checkpoint)
        if again.passed:
            return None
        if again.was_cut_off:
            return None if self.checkpoint.stage == "kept" else say("run.not_verified")
        return objection(self.fix, self.seen, again, self.checkpoint) or self._broken_test(again)

    def _broken_test(self, again: Observation) -> Message | None:
        """The earlier run did not reach some tests: see how they fare with and without the fix."""
        actions = self.fix.actions
        only_writes = actions and all(isinstance(action, WriteFile) for action in actions)
        if not only_writes or not (argv := trial(self.fix, self.seen, again)):
            return None
        step = again.step._replace(argv=argv)
        with_fix = observe(self.run, step, ASIDE)
        if with_fix.passed or with_fix.was_cut_off or self.checkpoint.reverse("rolled-back"):
            return None
        if test := broken_test(observe(self.run, step, ASIDE), with_fix):
            return say("run.broke_test", test=test)
        self.checkpoint = new_checkpoint(self.run, self.choice.id, self.fix.together)
        apply(actions, self.checkpoint)
        return None

    def _end(self, outcome: Outcome, detail: Message | None) -> Result:
        checkpoint = self.checkpoint
        changed = tuple(change.name for change in checkpoint.changed_files())
        if checkpoint.may_hold_others_work and changed:
            handoff.show_changes(checkpoint, outcome == "rolled-back", self.run.options.tell)
        if outcome == "rolled-back":
            left = checkpoint.reverse("rolled-back")
            changed = changed if left else ()
            self.notes = [message for message in left if message != detail]
            if self.again and not self.again.was_cut_off:
                self.again = None
        else:
            checkpoint.set_stage("kept")
            note_repair(self.run.root, self.run.id)
        self._journal(
            "detour-end", outcome=outcome, changed=changed, detail=detail and store(detail)
        )
        record = self.choice.record(outcome, detail)._replace(changed=changed)
        return Result(record, self.again, tuple(dict.fromkeys((*self.notes, *checkpoint.remarks))))

    def _journal(self, event: str, **fields: object) -> None:
        self.run.journal.write(
            event,
            unit_id=self.choice.routing.return_to,
            detour_id=self.choice.id,
            summary=store(self._summary),
            checkpoint=self.checkpoint.folder.name,
            **fields,
        )
