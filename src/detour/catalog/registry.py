"""Which detours to try for a failure, in order."""

import importlib.util
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from detour.catalog import checkout, code
from detour.core.config import Config
from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Step
from detour.core.tools import repairable_kinds
from detour.diagnose.digest import is_answer
from detour.diagnose.explanation import Routing, route
from detour.fix.proposal import Detour, Proposal, Situation
from detour.text import say

_ROOMS = ("detour.catalog.git", "detour.catalog.env")


class Candidate(NamedTuple):
    detour: Detour
    kind: str
    is_built_in: bool = True

    def routing(self, diagnosis: Diagnosis, step: Step) -> Routing:
        if self.kind != diagnosis.kind:
            findings = tuple(each for each in diagnosis.findings if each.kind == self.kind)
            signature = {"type": self.kind.replace("-", "_"), "count": len(findings)}
            diagnosis = diagnosis._replace(kind=self.kind, findings=findings, signature=signature)
        routing = route(diagnosis, step.id, step.max_attempts)
        if not self.is_built_in:
            routing = routing._replace(reason=say("custom.matched", detour=self.detour.id))
        return routing._replace(decision="DETOUR", detour_id=self.detour.id)


def _built_in(detour_id: str, kind: str) -> Candidate:
    def propose(situation: Situation) -> Proposal:
        names = (f"{room}.{detour_id.replace('-', '_')}" for room in _ROOMS)
        if not (name := next(filter(importlib.util.find_spec, names), None)):
            return code.propose(detour_id, situation)
        proposal: Proposal = importlib.import_module(name).propose(situation)
        return proposal

    row = KINDS[kind]
    return Candidate(Detour(detour_id, lambda _: False, propose, row.safety, row.destructive), kind)


def candidates(situation: Situation, headline: str) -> Iterator[Candidate]:
    """The project's own detours know it best, so they come first; then ours; then plug-ins."""
    if situation.config.detours:
        from detour.catalog.custom import as_detour

        yield from _matching(map(as_detour, situation.config.detours), situation, headline)
    order = list(KINDS)
    at = order.index(headline)
    yield from _found_in_checkout(situation, headline, order[:at])
    yield from _built_in_candidates(situation, headline)
    if headline in ("unknown", "lint-errors", "hook-rejected"):
        yield from _fixing_script(situation)
    yield from _found_in_checkout(situation, headline, order[at:])
    from detour.catalog.plugins import plugins

    yield from _matching(plugins().detours, situation, headline)


def fallback(situation: Situation, kind: str, task: Callable[[], str]) -> Iterator[Candidate]:
    """The project's own agent, for a fault in the code."""
    is_in_code = kind == "unknown" or KINDS[kind].acts_on == "code"
    if situation.config.fallback_agent and is_in_code and not is_answer(situation.failure):
        from detour.catalog.fallback import with_handoff

        yield Candidate(with_handoff(task()), kind, is_built_in=False)


def consent_names(config: Config) -> set[str]:
    """The kinds and detours that --allow can name."""
    from detour.catalog.plugins import plugins

    built_in = {name for kind in KINDS.values() for name in (kind.detour, kind.try_first) if name}
    own = {each.id for each in config.detours} | {each.id for each in plugins().detours}
    return {*KINDS, *built_in, *own, "fallback", "install-scripts"}


def _matching(detours: Iterable[Detour], situation: Situation, kind: str) -> Iterator[Candidate]:
    for detour in detours:
        try:
            is_match = detour.match(situation.failure)
        except Exception:  # a plug-in's bug must not hide the user's failure
            continue
        if is_match:
            yield Candidate(detour, kind, is_built_in=False)


def _fixing_script(situation: Situation) -> Iterator[Candidate]:
    from detour.catalog import fixing_script

    if not is_answer(situation.failure) and (fix := fixing_script.propose(situation)):
        yield Candidate(Detour("lint-fix", lambda _: False, lambda _: fix), "lint-errors")


def _found_in_checkout(
    situation: Situation, headline: str, kinds: list[str]
) -> Iterator[Candidate]:
    """Only one with something to say is a candidate, since any candidate takes the write lock."""
    for kind in kinds if checkout.may_explain(situation, headline) else ():
        row, propose = KINDS[kind], partial(checkout.propose, kind)
        if row.found_by and row.detour and propose(situation):
            yield Candidate(Detour(row.detour, lambda _: False, propose, row.safety), kind)


def _built_in_candidates(situation: Situation, headline: str) -> Iterator[Candidate]:
    """The detour for the failure as a whole, then those for its findings."""
    kinds = [] if KINDS[headline].acts_on == "code" else [headline]
    if not KINDS[headline].needs_person:
        found = (kind for kind in repairable_kinds(situation.findings) if KINDS[kind].fix_order)
        kinds += sorted(found, key=lambda kind: KINDS[kind].fix_order)
    if situation.baseline and "hook-modified-files" in kinds:
        # Once the commit has been repeated, what its hook rewrote looks like the author's own.
        kinds.insert(0, "hook-modified-files")
    seen = set()
    for kind in kinds:
        for detour_id in (KINDS[kind].try_first, KINDS[kind].detour):
            if detour_id and detour_id not in seen:
                seen.add(detour_id)
                yield _built_in(detour_id, kind)
