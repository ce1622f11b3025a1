"""The draft from which a tool regenerates its lock file, so that both sides' pins survive."""

import re
from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

from detour.merge.entries import merge_entries, unique
from detour.merge.hunks import Hunk
from detour.merge.resolve import Texts

_TABLE = re.compile(r"^(?=\[\[package\]\]$|\[(?!package\.)\[?[\w.]+\]\]?$)", re.MULTILINE)
_NAME = re.compile(r'\[\[package\]\]\nname = "([^"\n]+)"')
_VERSION = re.compile(r'^version = "([^"\n]+)"', re.MULTILINE)
_VALUE = re.compile(r'(?<=":) .*')
_WORD = re.compile(r"[\w.-]+")


def marked_draft(parts: Iterable[str | Hunk]) -> str:
    """npm, pnpm and Yarn merge both sides themselves, given markers in the plain style."""
    return "".join(
        "".join(("<<<<<<< ours\n", *part.ours, "=======\n", *part.theirs, ">>>>>>> theirs\n"))
        if isinstance(part, Hunk)
        else part
        for part in parts
    )


def line_draft(parts: Iterable[str | Hunk]) -> str:
    """Bun starts afresh if it meets a marker. Its lock has a line, and a comma, for each entry."""
    return "".join(_lines_of_both(part) if isinstance(part, Hunk) else part for part in parts)


def _lines_of_both(hunk: Hunk) -> str:
    base, ours, theirs = (
        unique((_VALUE.sub("", x), x) for x in side if x.strip()) for side in hunk
    )
    if base is None or ours is None or theirs is None:
        return "".join(hunk.ours)
    merged = merge_entries(base, ours, theirs, lambda _, *both: max(both, key=_numbers))
    return "".join(merged.values() if merged is not None else hunk.ours)


def _numbers(line: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,9}", line.partition(": ")[2])[:9]]


def package_draft(texts: Texts) -> str:
    """Merge a list of `[[package]]` tables by name, as uv, Poetry and Cargo write it."""
    base, ours, theirs = map(_packages, texts)
    chosen = {
        name: _choose(base.get(name, ""), ours.get(name, ""), theirs.get(name, ""))
        for name in ours | theirs
    }
    # What one side dropped, a package that the other side added may still need.
    mentioned = set(_WORD.findall("".join(chosen.values())))
    while needed := [name for name, text in chosen.items() if not text and name in mentioned]:
        for name in needed:
            chosen[name] = ours.get(name) or theirs[name]
            mentioned.update(_WORD.findall(chosen[name]))
    head, *tables = _TABLE.split(texts.ours)
    others = [table for table in tables if not _NAME.match(table)]
    return "".join((head, *(chosen[name] for name in sorted(chosen)), *others))


def _packages(text: str) -> dict[str, str]:
    """Each name's tables: a package can be locked at several versions."""
    found: dict[str, str] = {}
    for table in _TABLE.split(text):
        if name := _NAME.match(table):
            found[name[1]] = found.get(name[1], "") + table.rstrip("\n") + "\n\n"
    return found


def _choose(base: str, ours: str, theirs: str) -> str:
    if base in (ours, theirs):
        return theirs if ours == base else ours
    return max(ours, theirs, key=_newest) if ours and theirs else ""


def _newest(tables: str) -> Version:
    try:
        return max(map(Version, _VERSION.findall(tables)), default=Version("0"))
    except InvalidVersion:
        return Version("0")
