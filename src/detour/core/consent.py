"""What Detour may do unasked: apply a fix, and run a step again."""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from detour.core.model import Safety

REPEAT = "repeat"  # the name that --allow takes for running a step again


class Need(IntEnum):
    """What something takes. A consent to one covers those before it."""

    NOTHING = 0
    YES = 1  # a yes at the terminal, --yes or --allow
    OWN_YES = 2  # a yes to its own warning, or --allow
    NEVER = 3


class LastRun(NamedTuple):
    """What running a step again turns on."""

    began: bool = True  # otherwise its program was not found, and nothing has happened yet
    is_safe: bool = False  # it only checks, or goes on from the command that failed
    marked: bool | None = None  # as repeatable or not, by the user
    used_input: bool = False  # it read piped input, which is gone
    needs_input: bool = False  # and cannot do without it
    wrote_output: bool = False  # to a file or a pipe, which would get it twice


def for_fix(usual: Safety, is_destructive: bool, own: Safety | None, has_warning: bool) -> Need:
    """A detour has a `usual` safety. One of its fixes may have its `own`, and a warning."""
    if (own or usual) == "manual":
        return Need.NEVER
    if has_warning or (is_destructive and own != "auto"):
        return Need.OWN_YES
    return Need.NOTHING if (own or usual) == "auto" else Need.YES


def to_repeat(last: LastRun) -> Need:
    if not last.began:
        return Need.NOTHING
    is_safe = last.is_safe or last.marked is True
    if last.used_input and (last.needs_input or not is_safe):
        return Need.NEVER
    if last.marked is False:
        return Need.OWN_YES
    if is_safe:
        return Need.NOTHING
    return Need.NEVER if last.wrote_output else Need.YES


def is_given(need: Need, names: Collection[str], yes: bool, allow: Collection[str]) -> bool:
    """By the flags alone. `names` are those by which --allow can mean it."""
    is_allowed = any(name in allow for name in names)
    return need <= (Need.OWN_YES if is_allowed else Need.YES if yes else Need.NOTHING)
