"""Say why a hunk fits nowhere, and show the real lines that come closest."""

import re
from collections import Counter

from detour.patch.model import KEEP, REMOVE, Hunk, solid
from detour.patch.scopes import find_scope
from detour.patch.search import Index
from detour.patch.syntax import MAX_QUOTED, clip
from detour.text import Message, say

MAX_STUDIED = 200  # lines of the hunk
SHOWN_AROUND = 2
_WORD = re.compile(r"\w+")


def explain_miss(index: Index, hunk: Hunk) -> Message:
    if not solid(hunk.rows, KEEP + REMOVE):
        return say("patch.no_anchor")
    if find_scope(index, hunk.scopes) is not None and index.fits(hunk.rows, index.whole):
        return say("patch.outside_scope", scope=clip(hunk.scopes[-1]))
    old = hunk.old[:MAX_STUDIED]
    places = [index.places_of(text) if text.strip() else [] for text in old]
    absent = next((at for at, text in enumerate(old) if text.strip() and not places[at]), None)
    starts = Counter(place - at for at, found in enumerate(places) for place in found)
    if absent is not None:
        why = say("patch.line_absent", text=clip(old[absent].strip()))
        near = starts.most_common(1)[0][0] + absent if starts else _most_alike(index, old[absent])
    else:
        why = say("patch.lines_apart")
        start = starts.most_common(1)[0][0] if starts else 0
        near = start + next(
            (a for a in range(len(old)) if not index.stands([old[a]], start + a)), 0
        )
    if near is None or not index.lines:
        return why
    near = min(max(near, 0), len(index.lines) - 1)
    shown = index.whole[max(near - SHOWN_AROUND, 0) : near + SHOWN_AROUND + 1]
    lines = "\n".join(f"{at + 1:>5} | {clip(index.lines[at])}" for at in shown)
    return say("patch.nearest", why=why, lines=lines)


def _most_alike(index: Index, text: str) -> int | None:
    """Only for the message: no hunk is ever placed by likeness."""
    words = set(_WORD.findall(text[:MAX_QUOTED]))
    shared = [len(words.intersection(_WORD.findall(key[:MAX_QUOTED]))) for key in index.keys]
    return shared.index(max(shared)) if any(shared) else None
