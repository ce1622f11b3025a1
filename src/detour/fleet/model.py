"""What passes between processes and machines. Every field is plain JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Json = dict[str, Any]

SUCCESSES = ("PASSED", "REPAIRED")
FAILURES = ("LIMIT_REACHED", "FAILED", "CRASHED")
WAITING = "NEEDS_CONFIRMATION"
STATUSES = (*SUCCESSES, WAITING, "FIX_APPLIED", *FAILURES)

STEP_TIMEOUT = 3600.0  # for a step that sets none: one that hangs must not hold the table back
GIT_SILENCE = 30.0
WORKER_SILENCE = 60.0


class Recipe(NamedTuple):
    """What is done to every repository."""

    config: str  # the text of the fleet's detour.toml
    trusted: bool
    flow: str
    yes: bool = False
    allow: Sequence[str] = ()
    dry_run: bool = False
    merge_check: Sequence[str] = ()
    push_branch: str | None = None
    timeout: float | None = None
    git_silence: float = GIT_SILENCE
    language: str = "en"
    run_id: str = ""
    started: int = 0  # seconds since the epoch


class Target(NamedTuple):
    repo: str  # as the list has it, without any secret
    source: str  # an absolute path, or a URL
    approved: Sequence[str] = ()  # see `repository.consent_token`


class Outcome(NamedTuple):
    status: str
    message: str = ""
    step: str | None = None  # where the flow stopped
    kind: str | None = None
    signature: str = ""  # equal for outcomes with one cause
    commit: str | None = None
    detours: Sequence[str] = ()  # whose fixes were kept
    wanted: Sequence[str] = ()  # the consent tokens that it waits for
    pushed: str | None = None
    push_error: str | None = None
    files: Mapping[str, str] = {}  # the text of its "patch", "proposal" and "log"
    places: Mapping[str, str] = {}  # where each of those is, once it has been saved

    @classmethod
    def from_json(cls, fields: Json) -> "Outcome":
        """A later release, on a worker or in a ledger, may have added fields."""
        return cls(**{name: fields[name] for name in cls._fields if name in fields})


def crashed(message: str, signature: str) -> Outcome:
    return Outcome("CRASHED", message, signature=signature)
