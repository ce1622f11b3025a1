"""What a person or an agent is told about a step, short enough to act on without the log."""

import contextlib
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.diagnose.digest import cause_lines
from detour.diagnose.remedies import NextStep
from detour.engine.next_step import next_step
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord
from detour.fix.proposal import Fix
from detour.store.checkpoint import MOST_NAMED, Checkpoint
from detour.store.patches import whole_patch
from detour.text import Message, say, verbatim

MAX_BYTES = 2000
_SHORT_LINES, _SHORT_BYTES = 25, 2000  # output that is still on the screen needs no digest
_HEADLINE, _NEXT, _LOG, _TRIED = 400, 600, 300, 1000
_LEAST_CAUSE = 300
_MOST_FILES = 8
_SHOWN_DIFF_LINES = 60


class Handoff(NamedTuple):
    full: str
    shown: Message  # for the terminal, where the output is just above it
    cause: list[str]


def compose(
    seen: Observation,
    headline: Message,
    records: Sequence[DetourRecord],
    notes: Sequence[Message],
    step: Message | None,
    log: str | None,
) -> Handoff:
    said = "".join(str(record.detail) for record in records if record.detail)
    notes = [note for note in notes if str(note) not in said]
    head = [_clip(headline, _HEADLINE)]
    tail = [_clip(say("run.next", step=step), _NEXT)] if step else []
    where = [_clip(say("run.log", path=log), _LOG)] if log else []
    room = MAX_BYTES - _size([*head, *tail, *where])
    tried = _fit(
        [*map(outcome_line, _worth_telling(records)), *_changes(records), *notes],
        min(_TRIED, room - _LEAST_CAUSE),
    )
    room -= _size(tried)
    failure = seen.situation.failure
    failure = failure._replace(output=redact(failure.output))
    cause = _fit([f"  {line}" for line in cause_lines(failure, seen.diagnosis, room - 60)], room)
    lines = [line.removeprefix("  ") for line in cause]
    full = "\n".join([*head, *cause, *tried, *tail, *where])
    if len(failure.output) > _SHORT_BYTES or failure.output.count("\n") > _SHORT_LINES:
        return Handoff(full, verbatim(full), lines)
    parts = [*head, *tried, *tail]
    is_one_line = len(tried) <= 1 and not any("\n" in part for part in parts)
    shown = (" " if is_one_line else "\n").join(parts).replace("。 ", "。")
    return Handoff(full, verbatim(shown), lines)


def for_agent(seen: Observation, records: Sequence[DetourRecord], log: str | None) -> str:
    failure = seen.situation.failure
    headline = say("custom.agent_task", command=failure.command, code=failure.exit_code)
    return compose(seen, headline, records, (), usual_step(seen).advice, log).full


def usual_step(seen: Observation, notice: str | None = None) -> NextStep:
    if seen.diagnosis.kind == "port-in-use" and (holder := _port_holder(seen)):
        return NextStep(holder)
    return next_step(seen.situation.failure, seen.diagnosis, seen.step.cwd, notice)


def run_it_yourself(fix: Fix, seen: Observation) -> Message:
    retry = fix.retry or seen.step
    changed = {k: v for k, v in retry.env.items() if seen.step.env.get(k) != v}
    words = [_assignment(name, value, seen.situation.env) for name, value in changed.items()]
    if retry.cwd and retry.cwd != seen.step.cwd:
        words.insert(0, f"cd {shlex.quote(retry.cwd)} &&")
    return say("run.run_it_yourself", command=" ".join([*words, retry.command]))


def _assignment(name: str, value: str, env: Mapping[str, str]) -> str:
    added = value.removesuffix(f":{env.get(name)}")
    return f"{name}={shlex.quote(added)}" + f':"${name}"' * (added != value)


def _port_holder(seen: Observation) -> Message | None:
    from detour.host.descendants import port_holder

    printed = [f.name for f in seen.situation.of_kind("port-in-use") if f.name.isdecimal()]
    for port in printed or re.findall(r"(?<![\w.])\d{2,5}(?![\w.])", seen.step.command)[:5]:
        if holder := port_holder(int(port)):
            return say("run.next_port", port=port, holder=holder)
    return None


def repaired(kept: Sequence[DetourRecord], notes: Sequence[Message]) -> Message:
    key = "run.repaired_undo" if any(record.changed for record in kept) else "run.repaired"
    fixes = "".join(f"\n  {each.routing.detour_id}: {each.summary}{_unsaid(each)}" for each in kept)
    return say(
        key, details=fixes + "".join(f"\n  {note}" for note in dict.fromkeys(map(str, notes)))
    )


def _unsaid(record: DetourRecord) -> str:
    """The files that a fix changed, if its own words do not name them."""
    summary = str(record.summary)
    files = [name for name in record.changed if name.rpartition("/")[2] not in summary]
    return (
        f" ({', '.join(files[:_MOST_FILES])}{', ...' * (len(files) > _MOST_FILES)})"
        if files
        else ""
    )


def applied(
    records: Sequence[DetourRecord], notes: Sequence[Message], is_finished: bool, left: str
) -> Message:
    """For `detour fix`, which has just announced each fix. None was aimed at `left`."""
    declined = [outcome_line(record) for record in records if record.outcome == "declined"]
    details = "".join(f"\n  {line}" for line in (*declined, *notes))
    if left:
        return say("fix.applied_in_part", left=left, details=details)
    return say("run.repaired_undo" if is_finished else "fix.applied", details=details)


def show_changes(fix: Checkpoint, is_rolled_back: bool, tell: Callable[[Message], None]) -> None:
    """Of a fix that took on whatever changed, the user's own edits too, none goes unseen."""
    if not is_rolled_back:
        files = [change.name for change in fix.changed_files()[:MOST_NAMED]]
        shown = "\n".join(fix.diff().splitlines()[:_SHOWN_DIFF_LINES])
        tell(say("custom.changes", files=files, diff=shown))
        return
    with contextlib.suppress(OSError, DetourError):  # a full disk, or no git
        patch = fix.folder / "rolled-back.patch"
        patch.write_bytes(whole_patch([fix]).encode(errors="surrogateescape"))
        tell(say("custom.bring_back", patch=shlex.quote(str(patch))))


def outcome_line(record: DetourRecord) -> Message:
    return say(
        f"outcomes.{record.outcome}",
        detour=record.routing.detour_id,
        summary=record.summary or "",
        detail=record.detail or "",
    )


def _worth_telling(records: Sequence[DetourRecord]) -> list[DetourRecord]:
    """After a rollback, that the same fix will not be tried again goes without saying."""
    return [r for r in records if not (r.detail and r.detail.key == "run.would_repeat")]


def _changes(records: Sequence[DetourRecord]) -> list[Message]:
    files = list(dict.fromkeys(name for record in records for name in record.changed))
    shown = files[:_MOST_FILES] + ["..."] * (len(files) > _MOST_FILES)
    return [say("run.changed", files=shown)] if files else []


def _fit(parts: Sequence[Message | str], room: int) -> list[str]:
    """As many parts as there is room for; short ones are spared, and long ones share the rest."""
    texts = list(dict.fromkeys(redact(str(part)).rstrip() for part in parts))[: max(0, room) // 40]
    limit = room
    while texts and _size(fitted := [_clip(text, limit) for text in texts]) > room:
        limit = limit * 9 // 10
    return fitted if texts else []


def _clip(text: Message | str, limit: int) -> str:
    data = redact(str(text)).encode(errors="replace")
    return (
        data.decode() if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "..."
    )


def _size(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
