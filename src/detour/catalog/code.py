"""Every detour for a fault in the code: each ecosystem proposes for its own tools' findings."""

from functools import partial, reduce

from detour.ecosystems.parts import fixers
from detour.fix.joining import are_apart, declining, joined
from detour.fix.proposal import Decline, Fix, Proposal, Situation


def propose(detour_id: str, situation: Situation) -> Proposal:
    proposals = [
        declining(partial(fixer.propose, share)) for fixer, share in fixers(detour_id, situation)
    ]
    declines = [each for each in proposals if isinstance(each, Decline)]
    if not (fixes := [each for each in proposals if isinstance(each, Fix)]):
        return next(iter(declines), None)
    fix = reduce(joined, fixes) if are_apart(fixes) else fixes[0]  # the rest get the next attempt
    return fix._replace(leaves=(*fix.leaves, *(each.reason for each in declines)))
