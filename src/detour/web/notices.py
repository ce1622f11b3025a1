"""Notices as the page shows them, and what it may offer to do about each."""

import contextlib
import os
from functools import lru_cache
from typing import Literal

from detour.core.kinds import KINDS
from detour.engine.fixing import find_notice
from detour.engine.status import notice_kind
from detour.system.notices import Notice, open_notices
from detour.system.state import names_in, state_folders
from detour.text import say
from detour.web.wording import Json, translated, typed_in, without_escapes

LOCK_REMOVAL = "lock-removal"
EXCERPT = 1500  # characters of an error in the overview; the rest is fetched on demand
_MAX_COMMAND = 500
Offer = Literal["fix", "unlock", "copy", "advice", "nothing"]


def offer_for(notice: Notice) -> Offer:
    """The page draws its buttons from this, and the server checks each click against it."""
    name = notice_kind(notice)
    kind = KINDS[name]
    if kind.destructive:
        return "copy"
    if kind.one_click:
        return "unlock" if kind.detour == LOCK_REMOVAL else "fix"
    return "nothing" if name == "unknown" else "advice"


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
    kind, offer = notice_kind(notice), offer_for(notice)
    error = without_escapes(notice.plain_error)
    is_cut = len(error) > EXCERPT
    end = error[-EXCERPT:]
    return {
        "id": notice.id,
        "kind": kind,
        "time": notice.time,
        "repeats": notice.repeats,
        "command": str(notice.command)[:_MAX_COMMAND],
        "explanation": translated(say(f"kinds.{kind}")),
        "error": (end.partition("\n")[2] or end) if is_cut else error,
        "is_cut": is_cut,
        "offer": offer,
        "advice": translated(say(f"kinds.{kind}.next")) if offer == "advice" else None,
        "to_copy": _destructive_command(notice) if offer == "copy" else None,
    }


def _destructive_command(notice: Notice) -> str:
    """Where a run found the plain command unsafe, `detour fix` checks again and says why."""
    kind = KINDS[notice.kind]
    was_declined = notice.run_id and not notice.detour_id
    if kind.commands and not was_declined:
        return typed_in(notice.cwd, *kind.commands)
    return typed_in(notice.cwd, ("detour", "fix", notice.id, "--allow", str(kind.detour)))
