"""In a data file of one entry a line, the sides changed different keys."""

import re

from detour.merge.entries import merge_entries, unique
from detour.merge.hunks import Hunk, Lines
from detour.merge.rules import versions

_JSON = re.compile(r'\s*"([^"\\]+)": ?(?:"(?:[^"\\]|\\.)*"|[\w.+-]+),?\n')
_SETTING = re.compile(r"([\w.\"-]+) ?= ?\S.*(?<![\[{,\\])\n")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*+)(?![:/+]).*(?<!\\)\n")
_FORMATS = (
    (re.compile(r".*\.json"), _JSON),
    (re.compile(r".*\.(?:toml|ini|cfg|properties)"), _SETTING),
    (re.compile(r".*(?:requirements|constraints).*\.(?:txt|in)"), _REQUIREMENT),
)
_MAX_LINE = 1000


def settle(hunk: Hunk, path: str) -> Lines | None:
    entry = next((entry for name, entry in _FORMATS if name.fullmatch(path)), None)
    if not entry:
        return None
    base, ours, theirs = (_read(side, entry) for side in hunk)
    if base is None or ours is None or theirs is None:
        return None
    if entry is _SETTING and not (ours and theirs):  # their section may have gone with them
        return None
    merged = merge_entries(base, ours, theirs, _both_raised)
    if merged is None:
        return None
    lines = list(merged.values())
    if entry is _JSON and lines:
        ends_object = any(not side[-1].endswith(",\n") for side in hunk if side)
        lines = [f"{line[:-1]},\n" for line in lines[:-1]] + lines[-1:]
        lines[-1] = lines[-1] if ends_object else f"{lines[-1][:-1]},\n"
    return tuple(lines)


def _both_raised(base: str | None, ours: str, theirs: str) -> str | None:
    return None if base is None else versions.higher(base, ours, theirs)


def _read(lines: Lines, entry: re.Pattern[str]) -> dict[str, str] | None:
    """Each key's text. JSON's commas are left off; pip-compile's notes go with their package."""
    found: list[tuple[str, str]] = []
    for line in lines:
        if entry is _REQUIREMENT and found and line.startswith("    #"):
            found[-1] = (found[-1][0], found[-1][1] + line)
        elif len(line) <= _MAX_LINE and (match := entry.fullmatch(line)):
            key = re.sub(r"[-_.]+", "-", match[1].lower()) if entry is _REQUIREMENT else match[1]
            found.append((key, line.replace(",\n", "\n") if entry is _JSON else line))
        else:
            return None
    return unique(found)
