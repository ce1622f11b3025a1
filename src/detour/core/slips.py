"""Names that differ by one slip of the fingers."""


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
