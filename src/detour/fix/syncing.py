"""What every ecosystem's `env-sync` shares: when a difference is mended, and when only told."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.suspicion import is_no_better
from detour.text import Message, say

DETOUR = "env-sync"
_MOST_NAMED = 4


class Drift(NamedTuple):
    name: str
    installed: str
    pinned: str
    source: str  # the file that pins it
    # The failure points at it; or the failing code merely loads it, and only trying can tell.
    evidence: Literal["named", "loaded", ""] = ""
    obstacle: Message | None = None  # why it must stay as it is


def propose_sync(
    situation: Situation, drifts: Sequence[Drift], place: str, complete: Callable[[Fix], Fix]
) -> Proposal:
    """`complete` gives the fix its actions, for every drift that has no obstacle."""
    enough = ("named", "loaded") if DETOUR in situation.allow else ("named",)
    if not (suspects := [each for each in drifts if each.evidence in enough]):
        return None
    if all(each.obstacle for each in suspects):
        named = (Decline(_staying(each)) for each in suspects if each.evidence == "named")
        return next(named, None)
    changing = [each for each in drifts if not each.obstacle]
    fix = Fix(
        say("drift.sync", path=place, files=_sources(changing), changes=_listed(changing)),
        persists=partial(is_no_better, situation.failure),
        warning=say("drift.sync_warning"),
        notes=tuple(_staying(each) for each in drifts if each.obstacle)[:_MOST_NAMED],
    )
    return complete(fix)


def mention_of(drifts: Sequence[Drift]) -> Message | None:
    if not drifts:
        return None
    may_matter = any(each.evidence and not each.obstacle for each in drifts)
    values = {"files": _sources(drifts), "changes": _listed(drifts)}
    return say("drift.differs_in_use" if may_matter else "drift.differs", **values)


def _staying(drift: Drift) -> Message:
    return say("drift.stays", change=_listed([drift]), why=drift.obstacle)


def _sources(drifts: Sequence[Drift]) -> list[str]:
    return sorted({each.source for each in drifts})[:_MOST_NAMED]


def _listed(drifts: Sequence[Drift]) -> list[Message | str]:
    first = sorted(drifts, key=lambda each: each.evidence, reverse=True)[:_MOST_NAMED]
    named = (say("drift.versions", name=d.name, old=d.installed, new=d.pinned) for d in first)
    return [*named, *["..."] * (len(drifts) > _MOST_NAMED)]
