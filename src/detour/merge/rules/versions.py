"""Both sides raised the same version number: the higher one stands."""

import re

from packaging.version import InvalidVersion, Version

from detour.merge.hunks import Hunk, Lines
from detour.merge.rules import contained

_MAX_LINE = 300
_NUMBER = re.compile(
    r"(?<== \()\d+(?:, \d+)+(?:, ['\"][a-z]+['\"], \d+)?(?=\))"  # (2, 1, 0, "beta", 1)
    r"|(?<![\d.])\d+(?:\.\d+)+(?:[-.]?(?:alpha|beta|rc|dev|pre|a|b)(?:\.?\d+)?)*"
    r"(?:\+(?!\w)|(?![\w.+-]))"
)
# What tells a version from a timeout of 1.5 seconds: a name, a requirement or a `v` before it.
_INTRODUCTION = re.compile(r"(?i)version|release|\brev\b|(?:\w[=>~]=|[\"'][~^]|\bv|@)$")
_DECLARATION = re.compile(r"(?i)_*version(?:_info|_tuple)?_* = \(")
_CEILING = re.compile(r"(?:<=?|!=) *$")
_PINNED_COMMIT = re.compile(r"(?<=[@ ])[0-9a-f]{40}(?= +# (?:frozen: )?v?\d)")
# The same version in another form, such as `version_info = (1, 2, 0)` or `__build__ = 0x010200`.
_ECHO = re.compile(r"(?i)(\w*(?:version|release|build)\w*) *= *(?:\(\d|0x|['\"]\d)")


def settle(hunk: Hunk, path: str) -> Lines | None:
    """Level the versions; whatever else differs must be one side's doing."""
    base, ours, theirs = (_by_wording(side) for side in hunk)
    raised: dict[str, str] = {}
    leaders = set()
    for key in base.keys() & ours.keys() & theirs.keys():
        if highest := higher(base[key], ours[key], theirs[key]):
            raised |= {side[key]: highest for side in (base, ours, theirs)}
            leaders.add((hunk.ours if highest == ours[key] else hunk.theirs, highest))
    if not raised:
        return None
    if len({side for side, _ in leaders}) == 1 and _only_declares_a_version(hunk):
        return next(side for side, _ in leaders)
    levelled = Hunk(*(tuple(raised.get(line, line) for line in side) for side in hunk))
    return contained.settle(levelled, path)


def higher(base: str, ours: str, theirs: str) -> str | None:
    """The line with the higher version, if the lines differ in one version that neither lowered."""
    lines = (base, ours, theirs)
    if len({_wording(line) for line in lines}) > 1 or max(map(len, lines)) > _MAX_LINE:
        return None
    columns = zip(*(_NUMBER.finditer(line) for line in lines), strict=False)
    differing = [column for column in columns if len({number[0] for number in column}) > 1]
    if len(differing) != 1 or not all(map(_is_version, differing[0])):
        return None
    try:
        old, mine, other = (_version(number[0]) for number in differing[0])
    except InvalidVersion:
        return None
    # Only the numbers count here, since a release is often followed by its own ".dev".
    if mine == other or min(mine.release, other.release) < old.release:
        return None
    winner, loser = (ours, theirs) if mine > other else (theirs, ours)
    requoted = _bare(loser) not in (_bare(base), _bare(winner))
    return None if requoted else winner


def _version(number: str) -> Version:
    dotted = re.sub(r", ['\"]final.*|['\"+]", "", number).replace(", ", ".")
    return Version(dotted)


def _only_declares_a_version(hunk: Hunk) -> bool:
    """Whether every line that differs gives one version, each in its own form."""
    if not len(hunk.base) == len(hunk.ours) == len(hunk.theirs):
        return False
    rows = [row for row in zip(*hunk, strict=True) if len(set(row)) > 1]
    names = [{(echo := _ECHO.match(line[:_MAX_LINE])) and echo[1] for line in row} for row in rows]
    if not all(len(name) == 1 and None not in name for name in names):
        return False
    stems = {re.sub(r"(?i)version|released?|build|info|tuple|_", "", str(*name)) for name in names}
    return len(stems) == 1


def _is_version(number: re.Match[str]) -> bool:
    before = number.string[: number.start()]
    if "," in number[0]:
        return bool(_DECLARATION.fullmatch(before))
    if _CEILING.search(before):
        return False
    return number[0].count(".") == 2 or bool(_INTRODUCTION.search(before))


def _bare(line: str) -> str:
    return _NUMBER.sub("\0", _PINNED_COMMIT.sub("", line[:_MAX_LINE]))


def _wording(line: str) -> str:
    return _bare(line).replace("'", '"')


def _by_wording(lines: Lines) -> dict[str, str]:
    """The lines that hold a number and that nothing else in the hunk could be mistaken for."""
    found: dict[str, list[str]] = {}
    for line in lines:
        found.setdefault(_wording(line), []).append(line)
    return {key: same[0] for key, same in found.items() if len(same) == 1 and "\0" in key}
