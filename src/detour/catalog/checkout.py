"""What the checkout shows about a failure whose output names no cause, or another one."""

import contextlib
from collections.abc import Collection, Iterator
from functools import partial

from detour.catalog.env import guessed, past
from detour.catalog.env.generated import stale_generated
from detour.core.kinds import KINDS
from detour.diagnose.digest import is_answer
from detour.ecosystems.parts import involved
from detour.fix.joining import declining
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.suspicion import once
from detour.text import Message

_VAGUE = ("unknown", "command-not-found", "wrong-directory", "hook-rejected", "remote-ref-missing")


def may_explain(situation: Situation, headline: str) -> bool:
    is_open = headline in _VAGUE or KINDS[headline].acts_on == "code"
    return is_open and not is_answer(situation.failure)


def propose(kind: str, situation: Situation) -> Proposal:
    if kind not in (known := _proposals(situation)):
        known[kind] = None
        with contextlib.suppress(Exception):  # a look that breaks must not hide the failure
            known[kind] = _look(KINDS[kind].found_by, situation)
    return known[kind]


@once
def _proposals(situation: Situation) -> dict[str, Proposal]:
    return {}


def _look(module: str, situation: Situation) -> Proposal:
    looks = [partial(part.propose, share) for part, share in involved(module, situation)]
    if module == "set_up":
        from detour.catalog.env import set_up

        looks.insert(0, partial(set_up.propose, situation))
    proposals = list(filter(None, map(declining, looks)))
    return next((each for each in proposals if isinstance(each, Fix)), next(iter(proposals), None))


def remarks(
    situation: Situation, headline: str, spoken: Collection[str | None], began: float
) -> list[Message]:
    """Advice for the hand-off. `spoken` are the detours that have a line there already."""
    found = []
    if may_explain(situation, headline):
        with contextlib.suppress(Exception):
            for remark in filter(None, _remarks(situation, spoken, began)):
                found.append(remark)
    is_renamed = any(each.key == "drift.renamed" for each in found)  # which beats a near name
    return [each for each in found if not (is_renamed and each.key == "near.member")]


def _remarks(
    situation: Situation, spoken: Collection[str | None], began: float
) -> Iterator[Message | None]:
    yield stale_generated(situation, began)
    for part, share in involved("hints", situation):
        yield from part.hints(share)
    if "env-sync" not in spoken:
        yield from (part.mention(share) for part, share in involved("env_sync", situation))
    yield from past.hints(situation)
    if "env-fix" not in spoken:
        yield from guessed.hints(situation)
