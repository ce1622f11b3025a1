"""A line of a run's journal, typed as it is read. docs/reference/state.md has the fields."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detour.store.shapes import by_language, fits, os_text

Text = Mapping[str, str] | str  # by language, or in one


class Event(NamedTuple):
    """A field that the line lacks has its empty value, and so has every field of `Event()`."""

    event: str = ""
    time: str = ""
    run_id: str = ""
    unit_type: str = ""
    unit_id: str = ""
    command: str = ""
    # Of a run's start:
    cwd: str = ""
    session: str | None = None
    argv: Sequence[str] = ()
    flow: str = ""
    only: str | None = None
    config: str = ""
    config_sha256: str = ""
    plan: Sequence[Mapping[str, str]] = ()  # each step's `unit_type` and `unit_id`
    limits: Mapping[str, Any] = {}  # fields of `Step`
    boot: str | None = None
    oom_kills: int | None = None
    # Of a unit and its commands:
    pid: int | None = None
    mark: str = ""
    log_at: int = 0
    is_trial: bool = False  # Detour ran a few tests aside, to judge a fix
    status: str = ""
    action: str = ""
    exit_code: int = 0
    # Of a failure or a crash:
    kind: str = ""
    fingerprint: str = ""
    output: str = ""
    cause: Sequence[str] | Mapping[str, str] = ()  # a failure's lines; why a unit died
    flaky: Sequence[str] = ()  # the tests that a hand-off called so
    next_command: str = ""
    # Of a fix:
    detour_id: str = ""
    outcome: str = ""
    summary: Text = ""
    detail: Text = ""
    checkpoint: str = ""
    changed: Sequence[str] = ()
    preview: str = ""  # of one that was not applied
    # Of an undo:
    complete: bool = True
    undone: Sequence[str] = ()  # detour ids
    restored: Sequence[str] = ()  # files
    partly: Sequence[str] = ()  # checkpoints of which it put back some, and left some
    stored: Mapping[str, Any] = {}  # the whole line, for JSON


_REQUIRED = {"event", "time", "run_id"}
_LIMITS = {"timeout": int | float | None, "idle_timeout": int | float | None, "repeat": bool | None}
_SHAPE = Event.__annotations__ | {
    **dict.fromkeys(("cwd", "config", "checkpoint"), os_text),
    "argv": [os_text],
    **{name: [os_text] for name in ("changed", "restored")},
    **{name: [str] for name in ("flaky", "undone", "partly")},
    **dict.fromkeys(("summary", "detail"), (by_language, str)),
    "plan": [{"unit_id!": str, "unit_type!": str}],
    "limits": lambda found: fits(found, _LIMITS) and found.keys() <= _LIMITS.keys(),
    "cause": ([str], by_language),
}


def parse(line: Mapping[str, Any]) -> Event | None:
    """None for a line that does not fit, which is damaged like one that is not JSON."""
    given = {}
    for key, value in line.items():
        if value is not None and key in _SHAPE and key != "stored":
            # Most fields are of a plain type, and the page reads a million of them.
            if type(value) is not _SHAPE[key] and not fits(value, _SHAPE[key]):
                return None
            given[key] = value
    return Event(**given, stored=line) if given.keys() >= _REQUIRED else None
