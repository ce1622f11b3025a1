"""Failures that were not fixed, one per command and directory, kept until the command passes."""

import contextlib
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from detour.core.model import Failure, Finding
from detour.core.redaction import redact, redact_json
from detour.store.journal import FORMAT, now
from detour.store.shapes import by_language, fits, os_text
from detour.store.state import names_in, state_folder, state_folders
from detour.store.state import notice_id as notice_id
from detour.text import Message, store

if TYPE_CHECKING:  # closing a notice is on the start-up path
    from detour.store.scene import Scene

MAX_NOTICES = 200
MAX_ERROR = 64 * 1024  # characters kept of the output: its start and its end
MAX_FINDINGS = 2000


class Notice(NamedTuple):
    id: str
    kind: str
    plain_error: str
    command: str
    cwd: str
    exit_code: int | None
    facts: tuple[str, ...]
    findings: tuple[Finding, ...]
    detour_id: str | None  # the detour that waits for consent, if one does
    run_id: str | None
    repeats: int
    time: str
    advice: dict[str, str] | None = None  # by language; it replaces the kind's general next step
    next_step: dict[str, str] | None = None  # as a run's hand-off ended
    next_command: str | None = None
    fixes: Sequence[dict[str, Any]] = ()  # that wait: `detour_id`, `summary`, `preview`, `warning`

    @property
    def failure(self) -> Failure:
        return Failure(self.plain_error, self.command, self.exit_code, frozenset(self.facts))

    @property
    def is_declined(self) -> bool:
        """A run has tried the detours, and `advice` says why none will do."""
        return bool(self.advice and not self.detour_id)

    def is_older_than(self, path: str | os.PathLike[str]) -> bool:
        from datetime import datetime

        try:
            return os.stat(path).st_mtime > datetime.fromisoformat(self.time).timestamp() + 0.001
        except OSError:
            return False
        except ValueError:
            return True


_SHAPE = Notice.__annotations__ | {
    "format!": int,
    "id": os_text,
    "cwd": os_text,
    "facts": [str],
    "findings": [Finding.__annotations__],
    "advice": (by_language, None),
    "next_step": (by_language, None),
    "fixes": [
        {
            "detour_id!": str,
            "summary!": by_language,
            "preview!": str,
            "warning": (by_language, None),
        }
    ],
}


def leave(
    root: str,
    cwd: str,
    failure: Failure,
    kind: str,
    findings: tuple[Finding, ...],
    *,
    detour_id: str | None = None,
    run_id: str | None = None,
    advice: Message | None = None,
    next_step: Message | None = None,
    next_command: str | None = None,
    fixes: Sequence[dict[str, Any]] = (),
    scene: "Scene | None" = None,
) -> Notice:
    """Store a notice, in place of an earlier one for the same command.

    A caller that did not run the command gives no `scene`, and its own is taken for a hint.
    """
    from detour.core.kinds import KINDS
    from detour.host.files import write_atomically
    from detour.store.scene import capture

    folder, name = state_folder(root, "notices"), notice_id(failure.command, cwd)
    earlier = _read(os.path.join(folder, f"{name}.json"))
    acts_on = KINDS.get(kind, KINDS["unknown"]).acts_on
    scene = scene or capture(cwd, failure.command, os.environ, acts_on=acts_on)
    data = redact_json(
        {
            "kind": kind,
            "plain_error": _clipped(redact(failure.output)),
            "command": failure.command,
            "exit_code": failure.exit_code,
            "facts": sorted(failure.facts),
            "findings": [finding._asdict() for finding in findings[:MAX_FINDINGS]],
            "detour_id": detour_id,
            "run_id": run_id,
            "advice": advice and store(advice),
            "next_step": next_step and store(next_step),
            "next_command": next_command,
            "fixes": fixes,
            "repeats": earlier.repeats + 1 if earlier and earlier.kind == kind else 1,
        }
    ) | {"format": FORMAT, "id": name, "cwd": cwd, "time": now(), "scene": scene.as_json()}
    write_atomically(f"{folder}/{name}.json", json.dumps(data).encode(), 0o600)
    if len(names_in(folder)) > MAX_NOTICES:
        for old in open_notices(root)[:-MAX_NOTICES]:
            close(root, old.id)
    return _parse(data)


def open_notices(root: str) -> list[Notice]:
    """Oldest first."""
    paths = (
        os.path.join(state, "notices", name)
        for state in state_folders(root)
        for name in names_in(os.path.join(state, "notices"))
        if name.endswith(".json")
    )
    found = sorted(filter(None, map(_read, paths)), key=lambda notice: notice.time)
    return list({notice.id: notice for notice in found}.values())


def scene_of(root: str, notice: Notice) -> "Scene | None":
    """None for a notice that was stored without one."""
    from detour.store.scene import SHAPE, Scene

    for state in state_folders(root):
        data = _load(os.path.join(state, "notices", f"{notice.id}.json"))
        if data and data.get("time") == notice.time and fits(data.get("scene"), SHAPE):
            return Scene.from_json(data["scene"])
    return None


def close(root: str, name: str) -> None:
    for state in state_folders(root):
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(state, "notices", f"{name}.json"))


def _clipped(text: str) -> str:
    half = MAX_ERROR // 2
    return text if len(text) <= MAX_ERROR else f"{text[:half]}\n[...]\n{text[-half:]}"


def _load(path: str) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:
            data = json.load(file)
        return data if fits(data, _SHAPE) and data["format"] <= FORMAT else None
    except (OSError, ValueError, RecursionError):
        return None


def _read(path: str) -> Notice | None:
    try:
        return _parse(data) if (data := _load(path)) else None
    except (KeyError, TypeError):
        return None


def _parse(data: dict[str, Any]) -> Notice:
    findings = tuple(
        Finding(**{key: each[key] for key in Finding._fields if key in each})
        for each in data["findings"]
    )
    notice = Notice(**{key: data[key] for key in Notice._fields if key in data})
    return notice._replace(facts=tuple(notice.facts), findings=findings)
