"""Names that differ by one slip of the fingers, or by a wrong guess."""

from collections.abc import Iterable

_ALIKE, _AS_GOOD = 0.75, 0.05
_MOST_NEAR = 3


def near_names(name: str, names: Iterable[str]) -> list[str]:
    """The best few, if they are near enough to be what was meant. None if the name is there."""
    from difflib import SequenceMatcher

    others = {each: SequenceMatcher(None, name.lower(), each.lower()) for each in names}
    ratios = {each: match.ratio() for each, match in others.items()}
    least = max(_ALIKE, max(ratios.values(), default=0) - _AS_GOOD)
    near = [each for each in others if ratios[each] >= least or is_one_slip(name, each)]
    return [] if name in others else sorted(near, key=lambda each: -ratios[each])[:_MOST_NEAR]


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
