"""A fix that is made of several parts."""

from collections.abc import Callable, Sequence

from detour.core.errors import DetourError
from detour.fix.files import WriteFile
from detour.fix.proposal import Decline, Fix, Proposal, Repeat
from detour.text import say


def declining(propose: Callable[[], Proposal]) -> Proposal:
    """An error in one part leaves the others standing."""
    try:
        return propose()
    except DetourError as error:
        return Decline(error.message)


def are_apart(fixes: Sequence[Fix]) -> bool:
    """Whether they only write files, and each its own."""
    actions = [action for fix in fixes for action in fix.actions]
    paths = {action.path for action in actions if isinstance(action, WriteFile)}
    return len(paths) == len(actions) and all(f.then == Repeat() and not f.prepare for f in fixes)


def joined(first: Fix, second: Fix) -> Fix:
    """What follows them is what follows the first."""
    both = (first, second)
    tests = [each.persists for each in both if each.persists]
    return first._replace(
        summary=say("fixtures.all", steps=[first.summary, second.summary]),
        actions=(*first.actions, *second.actions),
        findings=(*first.findings, *second.findings),
        check=lambda: next(filter(None, (each.check() for each in both if each.check)), None),
        persists=(lambda failure: any(test(failure) for test in tests)) if tests else None,
        safety="confirm" if second.safety == "confirm" else first.safety,
        together=first.together or second.together,
        leaves=(*first.leaves, *second.leaves),
    )
