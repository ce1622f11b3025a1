"""One attempt: checkpoint, fix, check, repeat the step, then keep the fix or roll it back."""

import contextlib
import shlex
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError, StoppedShortError
from detour.diagnose.digest import narrow_argv
from detour.engine import left_out
from detour.engine.checkpointed import apply, new_checkpoint
from detour.engine.repair.choose import Choice, may_repeat
from detour.engine.repair.judge import broken_test, objection, trial
from detour.engine.repair.observe import Observation, observe
from detour.engine.results import DetourRecord, Outcome
from detour.engine.run import Run
from detour.fix.files import WriteFile
from detour.fix.proposal import Decline
from detour.host.process import Streams
from detour.store.checkpoint import MOST_NAMED
from detour.store.patches import whole_patch
from detour.store.turns import note_repair
from detour.text import Message, say, store, verbatim

SLOW_SUITE = 5.0  # seconds; below it, trying the failed tests first costs more than it saves
_SHOWN_DIFF_LINES = 60
_ASIDE = Streams(shown=False, stdin=False)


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
        is_staged = self._stage_again()
        if fix.check and not fix.afterwards:
            self.checkpoint.set_stage("kept")
        if fix.finishes or not is_staged or self._is_left_out():
            return None
        if not (self.choice.is_only_a_retry or may_repeat(self.run, self.seen, self.choice)):
            return None
        return self._try_failed_tests() or self._repeat()

    def _fixed(self) -> list[Path]:
        root = self.seen.situation.root
        return [root / change.name for change in self.checkpoint.changed_files()]

    def _stage_again(self) -> bool:
        """Otherwise a hook that reads the worktree would pass, and git commit the unfixed file."""
        situation = self.seen.situation
        if situation.unstaged_before is None or self.fix.finishes or not (changed := self._fixed()):
            return True
        from detour.engine.committing import restage

        left_as = self.checkpoint.left_as
        staging = restage(situation, {path: left_as(situation.relative(path)) for path in changed})
        if isinstance(staging, Decline):
            self.notes.append(verbatim(staging.reason))
            return False
        apply(staging, self.checkpoint)
        return True

    def _is_left_out(self) -> bool:
        """Whether repeating the step would have git go on with the unfixed files."""
        line, situation, findings = self.seen.step.command, self.seen.situation, self.fix.findings
        if "git" not in line:
            return False
        reason = left_out.of_merge((self.fix.retry or self.seen.step).command, situation.cwd)
        if not any(finding.tool == "git" for finding in findings):
            fixed = set(self._fixed())
            reason = reason or left_out.of_push(line, situation.cwd, fixed)
            if findings and situation.unstaged_before is None:
                reason = reason or left_out.of_hooked_git(line, situation.cwd, fixed)
            if self.seen.staged is not None:
                reason = reason or left_out.staged_since(self.seen.staged, self.checkpoint)
        if reason:
            self.notes.append(reason)
        return reason is not None

    def _try_failed_tests(self) -> Message | None:
        execution = self.seen.execution
        if execution is None or execution.seconds < SLOW_SUITE:
            return None
        narrow = self._run_tests([finding.test for finding in self.fix.findings if finding.test])
        if narrow is None or narrow.passed or narrow.was_cut_off:
            return None
        return objection(self.fix, self.seen, narrow, self.checkpoint)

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
        with_fix = observe(self.run, step, _ASIDE)
        if with_fix.passed or with_fix.was_cut_off or self.checkpoint.reverse("rolled-back"):
            return None
        if test := broken_test(observe(self.run, step, _ASIDE), with_fix):
            return say("run.broke_test", test=test)
        self.checkpoint = new_checkpoint(self.run, self.choice.id, self.fix.together)
        apply(actions, self.checkpoint)
        return None

    def _run_tests(self, tests: list[str]) -> Observation | None:
        step = self.fix.retry or self.seen.step
        argv = narrow_argv(step.argv, list(dict.fromkeys(tests))) if tests else None
        return observe(self.run, step._replace(argv=argv), _ASIDE) if argv else None

    def _end(self, outcome: Outcome, detail: Message | None) -> Result:
        checkpoint = self.checkpoint
        changed = tuple(change.name for change in checkpoint.changed_files())
        if checkpoint.may_hold_others_work and changed:
            self._show_changes(changed, outcome)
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

    def _show_changes(self, changed: tuple[str, ...], outcome: Outcome) -> None:
        """Nobody can tell these from edits that the user made meanwhile, so none goes unseen."""
        if outcome != "rolled-back":
            shown = "\n".join(self.checkpoint.diff().splitlines()[:_SHOWN_DIFF_LINES])
            self.run.options.tell(say("custom.changes", files=changed[:MOST_NAMED], diff=shown))
            return
        patch = self.checkpoint.folder / "rolled-back.patch"
        with contextlib.suppress(OSError, DetourError):  # a full disk, or no git
            patch.write_bytes(whole_patch([self.checkpoint]).encode(errors="surrogateescape"))
            self.run.options.tell(say("custom.bring_back", patch=shlex.quote(str(patch))))

    def _journal(self, event: str, **fields: object) -> None:
        self.run.journal.write(
            event,
            unit_id=self.choice.routing.return_to,
            detour_id=self.choice.id,
            summary=store(self._summary),
            checkpoint=self.checkpoint.folder.name,
            **fields,
        )
