"""Notices as the page shows them, and what it may offer to do about each."""

import contextlib
import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from detour.core.kinds import KINDS
from detour.core.model import Argv
from detour.core.redaction import without_escapes
from detour.engine.later_fix import find_notice
from detour.engine.status import may_have_fix, notice_kind
from detour.store.notices import Notice, open_notices
from detour.store.state import names_in, state_folders
from detour.text import Message, recalled, say
from detour.web.wording import MAX_COMMAND, Json, translated, typed_in

LOCK_REMOVAL = "lock-removal"
EXCERPT = 1500  # characters of an error in the overview; the rest is fetched on demand
Offer = Literal["fix", "unlock"] | None


def offer_for(notice: Notice) -> Offer:
    """The page draws its button from this, and the server checks each click against it."""
    kind = KINDS[notice_kind(notice)]
    if kind.destructive or not kind.one_click or not may_have_fix(notice):
        return None
    return "unlock" if kind.detour == LOCK_REMOVAL else "fix"


def notices_of(root: str) -> list[Json]:
    return _cards(root, _stamps(root))


def whole_error(root: str, notice_id: str) -> Json:
    return {"error": without_escapes(find_notice(root, notice_id).plain_error)}


def _stamps(root: str) -> frozenset[tuple[str, int, int]]:
    stamps = set()
    for folder in (os.path.join(state, "notices") for state in state_folders(root)):
        for name in names_in(folder):
            with contextlib.suppress(OSError):
                found = os.stat(os.path.join(folder, name))
                stamps.add((name, found.st_ino, found.st_mtime_ns))
    return frozenset(stamps)


@lru_cache(maxsize=512)
def _cards(root: str, _stamps: object) -> list[Json]:
    """Notices are read again only when one of their files has changed."""
    return [_card(notice) for notice in open_notices(root)]


def _card(notice: Notice) -> Json:
    kind, error = notice_kind(notice), without_escapes(notice.plain_error)
    advice, commands = _guidance(notice)
    return {
        "id": notice.id,
        "kind": kind,
        "time": notice.time,
        "repeats": notice.repeats,
        "command": notice.command[:MAX_COMMAND],
        "explanation": translated(_explanation(notice)),
        "error": _excerpt(error),
        "is_cut": len(error) > EXCERPT,
        "offer": offer_for(notice),
        "advice": advice and translated(advice),
        "to_copy": typed_in(notice.cwd, *commands) if commands else None,
    }


def _excerpt(error: str) -> str:
    """Its end, from the start of a line unless that would leave little."""
    if len(error) <= EXCERPT:
        return error
    end = error[-EXCERPT:]
    return end[end.find("\n", 0, EXCERPT // 2) + 1 :]


def _explanation(notice: Notice) -> Message:
    """Of an unknown failure, what the run saw says more: a time limit, for one."""
    kind = notice_kind(notice)
    if kind == "unknown" and notice.detour_id:
        return say("custom.matched", detour=notice.detour_id)
    return recalled(notice.advice) if notice.advice and kind == "unknown" else say(f"kinds.{kind}")


def _guidance(notice: Notice) -> tuple[Message | None, Sequence[Argv]]:
    """What the notice says besides any button, and the commands that it gives to copy."""
    name = notice_kind(notice)
    kind, fix = KINDS[name], ("detour", "fix", notice.id)
    if name == "unknown" and not notice.detour_id:
        return None, ()
    if notice.advice and not notice.detour_id:  # the kind's usual remedy may be the very harm
        return recalled(notice.advice), ()
    if offer_for(notice):
        return None, ()
    if kind.destructive and notice.detour_id in (None, kind.detour):
        commands = kind.commands or [(*fix, "--allow", str(kind.detour))]
        return say("page.destructive"), commands
    if notice.detour_id:
        return say("page.asks_first", detour=notice.detour_id), [fix]
    return say(f"kinds.{name}.next"), ()
