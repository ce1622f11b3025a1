"""Notices as the page shows them, and what it may offer to do about each."""

import contextlib
import os
from functools import lru_cache
from typing import Literal

from detour.core.kinds import KINDS
from detour.core.redaction import without_escapes
from detour.diagnose.remedies import NextStep
from detour.engine.later_fix import find_notice
from detour.engine.next_step import headline_of, step_of
from detour.engine.status import may_have_fix, notice_kind
from detour.store.notices import Notice, open_notices
from detour.store.state import names_in, state_folders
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
    return [_card(notice, root) for notice in open_notices(root)]


def _card(notice: Notice, root: str) -> Json:
    kind, error = notice_kind(notice), without_escapes(notice.plain_error)
    advice, command, _ = _guidance(notice)
    return {
        "id": notice.id,
        "kind": kind,
        "time": notice.time,
        "repeats": notice.repeats,
        "command": notice.command[:MAX_COMMAND],
        "explanation": translated(headline_of(notice, root)),
        "error": _excerpt(error),
        "is_cut": len(error) > EXCERPT,
        "offer": offer_for(notice),
        "advice": advice and translated(advice),
        "to_copy": command and typed_in(notice.cwd, command),
    }


def _excerpt(error: str) -> str:
    """Its end, from the start of a line unless that would leave little."""
    if len(error) <= EXCERPT:
        return error
    end = error[-EXCERPT:]
    return end[end.find("\n", 0, EXCERPT // 2) + 1 :]


def _guidance(notice: Notice) -> NextStep:
    """What the notice says besides any button, and the command that it gives to copy."""
    is_declined = notice.advice and not notice.detour_id
    return NextStep() if offer_for(notice) and not is_declined else step_of(notice)
