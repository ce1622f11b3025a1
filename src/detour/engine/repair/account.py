"""All that has happened to a step, from which its ending is decided and told."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detour.core.model import Finding, Step
from detour.diagnose.explanation import route
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord
from detour.engine.run import Run
from detour.fix.proposal import Ending, Fix
from detour.text import Message, verbatim


class Obstacle(NamedTuple):
    """Why a detour that fits the present failure is not being applied."""

    record: DetourRecord
    needs_person: bool = False
    flag: str = ""  # the flag that would give the consent that it lacks
    fix: Fix | None = None  # that waits for it, or that a dry run withholds


class Account:
    def __init__(self, run: Run, step: Step, attempts: Mapping[str, int] | None) -> None:
        self.run, self.step = run, step
        self.attempts = dict(attempts or {})  # by detour, like the next two
        self.passed_over: dict[str, Obstacle | None] = {}  # None: it has nothing to add
        self.leftovers: dict[str, Sequence[Message | str]] = {}  # as of its latest fix
        self.unfinished: set[str] = set()  # whose attempt goes on, in a compiler's next phase
        self.records: list[DetourRecord] = []
        self.fixed: list[Finding] = []  # for any command, and not just for a retry of this one
        self.is_all_aimed_at = False  # by a fix that names no finding
        self.notes: list[Message] = []
        self.untried: Fix | None = None  # a fix that was kept, with no run of the step since

    @property
    def is_finished(self) -> bool:
        return self.untried is not None and self.untried.then is Ending.FINISHED

    @property
    def obstacles(self) -> list[Obstacle]:
        return [each for each in self.passed_over.values() if each and not self.is_finished]

    @property
    def detours(self) -> tuple[DetourRecord, ...]:
        return (*self.records, *(obstacle.record for obstacle in self.obstacles))

    @property
    def remarks(self) -> list[Message]:
        """The notes, and what each fix left, unless its detour has since said why."""
        declined = {each.routing.detour_id for each in self.detours if each.outcome == "declined"}
        left = (many for name, many in self.leftovers.items() if name not in declined)
        return [*self.notes, *(verbatim(each) for many in left for each in many)]

    def start_afresh(self) -> None:
        """The step has run again, so every detour may have something new to say."""
        self.passed_over.clear()
        self.untried = None

    def decline_all(self, seen: Observation, reason: Message) -> None:
        routing = route(seen.diagnosis, self.step.id, self.step.max_attempts)
        routing = routing._replace(detour_id=routing.detour_id or self.step.id)
        self.passed_over[""] = Obstacle(DetourRecord("declined", routing, detail=reason))
