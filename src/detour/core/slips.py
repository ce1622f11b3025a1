"""Names that differ by one slip of the fingers, or by a wrong guess."""

import re
from collections.abc import Iterable

_ALIKE, _AS_GOOD = 0.75, 0.05
_MOST_NEAR = 3
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+"
_NEGATIONS = {"no", "not", "non"}


def near_names(name: str, names: Iterable[str]) -> list[str]:
    """The best few, if they are near enough to be what was meant. None if the name is there."""
    if name in (others := dict.fromkeys(names)):
        return []
    ratios = {each: _likeness(name, each) for each in others if _may_mean(name, each)}
    least = max(_ALIKE, max(ratios.values(), default=0) - _AS_GOOD)
    near = [each for each in ratios if ratios[each] >= least or is_one_slip(name, each)]
    return sorted(near, key=lambda each: -ratios[each])[:_MOST_NEAR]


def _likeness(first: str, second: str) -> float:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, first.lower(), second.lower()).ratio()


def _may_mean(first: str, second: str) -> bool:
    """Siblings and opposites look alike too: `fix-12` and `fix-13`, `get_x` and `set_x`.

    So the words that two names do not share must themselves be alike, from the first letter.
    """
    ours, theirs = ([word.lower() for word in re.findall(_WORD, each)] for each in (first, second))
    only = [word for word in ours if word not in theirs], [w for w in theirs if w not in ours]
    a, b = map("".join, only)
    if not a or not b:
        return _NEGATIONS.isdisjoint((*only[0], *only[1]))
    if all(any(map(str.isdigit, words)) for words in only):
        return False
    return a[0] == b[0] and (is_one_slip(a, b) or _likeness(a, b) >= _ALIKE)


def is_one_slip(first: str, second: str) -> bool:
    """One letter is added, dropped, changed or swapped with the next, in a word long enough."""
    if first == second or min(len(first), len(second)) < 3 or abs(len(first) - len(second)) > 1:
        return False
    at = next((i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)
    if at is None:
        return True
    a, b = first[at:], second[at:]
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    changed = a[1:] == b[1:] and (at > 0 or is_capitalised(first) == is_capitalised(second))
    return swapped or changed or a[1:] == b or a == b[1:]


def is_capitalised(name: str) -> bool:
    return name.lstrip("_")[:1].isupper()
