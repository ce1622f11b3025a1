"""Merge keyed entries: names in a list, imports, settings."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

Value = TypeVar("Value")


def unique(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value] | None:
    """The entries by key, unless a key repeats."""
    listed = list(pairs)
    entries = dict(listed)
    return entries if len(entries) == len(listed) else None


def merge_entries(
    base: Mapping[str, Value],
    ours: Mapping[str, Value],
    theirs: Mapping[str, Value],
    both_changed: Callable[[Value | None, Value, Value], Value | None] | None = None,
) -> dict[str, Value] | None:
    """Every addition, change and removal; None if the sides disagree about one key."""
    merged: dict[str, Value] = {}
    for key in _order(list(ours), list(theirs)):
        old, mine, other = base.get(key), ours.get(key), theirs.get(key)
        if mine in (old, other):
            value = other
        elif other == old:
            value = mine
        else:
            value = both_changed(old, mine, other) if both_changed and mine and other else None
            if value is None:
                return None
        if value is not None:
            merged[key] = value
    return merged


def _constants_first(name: str) -> str:
    """The order in which isort lists names: constants, classes, the rest."""
    kind = 0 if name.isupper() else 1 if name[:1].isupper() else 2
    return f"{kind}{name.casefold()}"


def _order(ours: list[str], theirs: list[str]) -> list[str]:
    """Sorted if both sides are; else each key after its neighbour, with ours before theirs."""
    for rank in (str.casefold, _constants_first, str):
        if ours == sorted(ours, key=rank) and theirs == sorted(theirs, key=rank):
            return sorted(dict.fromkeys(ours + theirs), key=rank)
    known = set(ours)
    before: dict[str, list[str]] = {}
    waiting: list[str] = []
    for key in theirs:
        if key in known:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    return [each for key in ours for each in (*before.get(key, ()), key)] + waiting
