"""Version ranges as npm and Cargo write them."""

import re

Numbers = tuple[int, ...]

_BOUND = re.compile(r"([<>]=?|[=^]|~>?)?v?((?:\d{1,18}|[xX*])(?:\.(?:\d{1,18}|[xX*])){0,2})")
_RELEASE = re.compile(r"\d+\.\d+\.\d+(?:\+.*)?")


def numbers(version: str) -> Numbers:
    """The leading numbers: (20, 1) for `v20.1.x`."""
    found = re.match(r"v?(\d{1,18}(?:\.\d{1,18}){0,2})", version)
    return tuple(map(int, found[1].split("."))) if found else ()


def admits(wanted: str, version: str, bare: str = "=") -> bool | None:
    """None where that cannot be told: a tag, an address, or a range of pre-releases.

    `bare` is the operator that a version without one has; for Cargo it is "^".
    """
    if wanted.lstrip("=^~ ") == version:
        return True
    answers = [_admits_all(each, version, bare) for each in wanted[:200].split("||")]
    return True if any(answers) else None if None in answers else False


def _admits_all(wanted: str, version: str, bare: str) -> bool | None:
    wanted = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", wanted)
    words = re.sub(r"(?<=[<>=^~]) +", "", wanted).replace(",", " ").split()
    bounds = [found for word in words if (found := _BOUND.fullmatch(word))]
    if len(bounds) < len(words):
        return None
    if not _RELEASE.fullmatch(version):  # only a range that names a pre-release admits one
        return False if numbers(version) else None
    return all(
        _holds(each[1] or ("=" if "*" in each[2] else bare), numbers(each[2]), numbers(version))
        for each in bounds
    )


def _holds(operator: str, bound: Numbers, version: Numbers) -> bool:
    cut = version[: len(bound)]
    if operator[0] in "^~":
        leading = next((at for at, number in enumerate(bound) if number), len(bound)) + 1
        fixed = min(len(bound), leading if operator == "^" else 2)
        return cut >= bound and version[:fixed] == bound[:fixed]
    return {"<": cut < bound, ">": cut > bound}.get(operator[0], False) or (
        "=" in operator and cut == bound
    )
