"""How a run ended. The JSON forms are the public contract: fields may be added, never changed."""

from collections.abc import Mapping, Sequence

from detour.core.redaction import redact
from detour.light import TYPE_CHECKING, Literal, NamedTuple
from detour.text import Message

if TYPE_CHECKING:
    from detour.diagnose.explanation import Routing
else:
    Routing = object  # a quoted name would start the compiler, on the start-up path

Status = Literal[
    "PASSED", "REPAIRED", "FAILED", "NEEDS_CONFIRMATION", "FIX_APPLIED", "LIMIT_REACHED"
]
NextAction = Literal["CONTINUE", "ITERATE", "ESCALATE", "CONFIRM", "RERUN", "ADVANCE_WITH_WARNINGS"]
GOING_ON = ("CONTINUE", "ADVANCE_WITH_WARNINGS")  # after these, a flow takes its next step
_HISTORY = ("new", "already_failing", "flaky")
Outcome = Literal[
    "verified",  # kept
    "rolled-back",
    "stopped-short",  # the part that worked was kept
    "declined",  # the detour has no safe fix
    "refused",  # the user said no
    "needs-confirmation",
    "proposed",  # in a dry run, or where the fix is a command for the user to run
    "limit-reached",
    "handed-off",  # no detour applies
]


class DetourRecord(NamedTuple):
    """What became of one detour."""

    outcome: Outcome
    routing: Routing
    summary: Message | None = None  # what the fix does
    detail: Message | None = None  # why it was not kept
    changed: tuple[str, ...] = ()
    preview: str = ""  # the diff or commands of a fix that was not applied

    def as_json(self) -> dict[str, object]:
        return {
            "outcome": self.outcome,
            "changed": list(self.changed),
            "routing": self.routing.as_json(),
            "summary": self.summary and _shown(self.summary),
            "detail": self.detail and _shown(self.detail),
            "preview": _shown(self.preview) or None,
        }


def _shown(message: Message | str) -> str:
    return redact(str(message))


class StepResult(NamedTuple):
    id: str
    status: Status
    action: NextAction
    exit_code: int
    kind: str | None = None  # of the failure that remains
    fingerprint: str | None = None  # equal for failures that differ only in paths and numbers
    handoff: str | None = None
    notice: str | None = None
    detours: tuple[DetourRecord, ...] = ()
    detour_attempts: Mapping[str, int] = {}
    notes: tuple[Message, ...] = ()  # what the fixes left, and what deserves a second look
    signal: int = 0  # that the step died of, or that stopped Detour
    history: Mapping[str, Sequence[str]] = dict.fromkeys(_HISTORY, ())  # of its failing tests
    next_step: Message | None = None
    next_command: str | None = None

    @property
    def goes_on(self) -> bool:
        return self.action in GOING_ON

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {
            "detours": [record.as_json() for record in self.detours],
            "detour_attempts": dict(self.detour_attempts),
            "next_step": self.next_step and _shown(self.next_step),
            "notes": [*map(_shown, self.notes)],
            "history": {name: list(tests) for name, tests in self.history.items()},
        }


class RunResult(NamedTuple):
    run_id: str
    status: Status
    action: NextAction
    exit_code: int
    log: str | None
    handoff: str | None
    steps: tuple[StepResult, ...]
    stopped_by: int = 0  # a signal that was sent to Detour

    @property
    def detours(self) -> tuple[DetourRecord, ...]:
        return tuple(record for step in self.steps for record in step.detours)

    @property
    def detour_attempts(self) -> dict[str, int]:
        """Over all steps."""
        total: dict[str, int] = {}
        for step in self.steps:
            for name, count in step.detour_attempts.items():
                total[name] = total.get(name, 0) + count
        return total

    @property
    def history(self) -> dict[str, list[str]]:
        """What earlier runs show of the tests that fail, over all steps."""
        return {name: [t for step in self.steps for t in step.history[name]] for name in _HISTORY}

    @property
    def next_command(self) -> str | None:
        """That of the step whose hand-off this is."""
        return next((s.next_command for s in self.steps[::-1] if s.handoff == self.handoff), None)

    def as_json(self) -> dict[str, object]:
        detours = self.detours
        return self._asdict() | {
            "detour_attempts": self.detour_attempts,
            "detours": [record.as_json() for record in detours],
            "history": self.history,
            "next_command": self.next_command,
            "routing": detours[-1].routing.as_json() if detours else None,
            "steps": [step.as_json() for step in self.steps],
        }


def conclude(run_id: str, log: str | None, steps: list[StepResult]) -> RunResult:
    """The step that stopped the run speaks for it; else one with a warning; else a repaired one."""
    if not steps:
        return RunResult(run_id, "PASSED", "CONTINUE", 0, log, None, ())
    deciding = max(
        reversed(steps),
        key=lambda step: (not step.goes_on, step.action != "CONTINUE", step.status == "REPAIRED"),
    )
    code = 0 if steps[-1].goes_on else steps[-1].exit_code
    return RunResult(
        run_id, deciding.status, deciding.action, code, log, deciding.handoff, tuple(steps)
    )
