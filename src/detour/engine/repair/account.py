"""What the loop leaves behind for a step's ending to be decided and told."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detour.core.model import Step
from detour.engine.repair import handoff
from detour.engine.repair.choose import Obstacle
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord, NextAction, Status, StepResult
from detour.engine.run import Run
from detour.store import notices
from detour.text import Message


class Account(NamedTuple):
    """All that happened to a step."""

    run: Run
    step: Step
    seen: Observation
    records: Sequence[DetourRecord]
    obstacles: Sequence[Obstacle]
    notes: Sequence[Message]
    attempts: Mapping[str, int]
    # Set when a fix was kept and the step has not run since: the command to run again, if any.
    rerun: str | None = None
    needs_person: bool = False

    def result(self, status: Status, action: NextAction, exit_code: int) -> StepResult:
        detours = (*self.records, *(obstacle.record for obstacle in self.obstacles))
        done = StepResult(self.step.id, status, action, exit_code, detours=detours)
        return done._replace(detour_attempts=self.attempts, notes=tuple(self.notes))

    @property
    def notice_id(self) -> str:
        return notices.notice_id(self.step.command, self.step.cwd or self.run.cwd)

    @property
    def has_stopped_midway(self) -> bool:
        """Whether the step left an operation, such as a merge, that a fix could finish."""
        choices = (obstacle.choice for obstacle in self.obstacles)
        return self.seen.execution is not None and any(c and c.fix.finishes for c in choices)

    @property
    def advice(self) -> Message | None:
        """What a detour found. It outranks a kind's general advice, which may be the very harm."""
        records = (*self.records, *(each.record for each in self.obstacles if not each.flag))
        return next((handoff.outcome_line(each) for each in records if each.detail), None)
