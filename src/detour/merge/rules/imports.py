"""Both sides changed a run of imports: every addition and every removal stands."""

import re
from typing import NamedTuple

from detour.merge.entries import merge_entries, unique
from detour.merge.hunks import Hunk, Lines

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_PYTHON_FROM = re.compile(r"( *from [\w.]+ import )(\w[\w, ]*)()\n")
_PYTHON_WHOLE = re.compile(r" *import (?:[\w.]+ as )?([\w.]+)\n")
_SCRIPT_FROM = re.compile(r"(import (?:type )?\{ ?)(\w[\w$, ]*?)( ?\} from ['\"][^'\"]+['\"];?)\n")
_SCRIPT_WHOLE = re.compile(
    r"(?:import (?:\* as )?|(?:const|let|var) )([\w$]+) "
    r"(?:from ['\"][^'\"]+['\"]|= require\(['\"][^'\"]+['\"]\)[\w.]*);?\n"
)
_MAX_LINE = 300


class _Import(NamedTuple):
    opening: str  # the whole line, unless it lists names
    names: tuple[str, ...] = ()
    closing: str = ""

    def __str__(self) -> str:
        return f"{self.opening}{', '.join(self.names)}{self.closing}\n"


def settle(hunk: Hunk, path: str) -> Lines | None:
    if path.endswith((".py", ".pyi")):
        patterns = _PYTHON_FROM, _PYTHON_WHOLE
    elif path.endswith(_SCRIPTS):
        patterns = _SCRIPT_FROM, _SCRIPT_WHOLE
    else:
        return None
    base, ours, theirs = (_read(side, *patterns) for side in hunk)
    if base is None or ours is None or theirs is None:
        return None
    if len({len(line) - len(line.lstrip(" ")) for side in hunk for line in side}) > 1:
        return None
    merged = merge_entries(base, ours, theirs, _merge_names)
    if merged is None:
        return None
    bound = [name.split()[-1] for key, each in merged.items() for name in each.names or (key,)]
    if len(set(bound)) < len(bound):  # one name from two places
        return None
    return tuple(map(str, merged.values()))


def _read(
    lines: Lines, listing: re.Pattern[str], whole: re.Pattern[str]
) -> dict[str, _Import] | None:
    found = []
    for line in lines:
        if len(line) > _MAX_LINE or "__future__" in line:  # that changes what the file means
            return None
        if match := listing.fullmatch(line):
            names = tuple(filter(None, map(str.strip, match[2].split(","))))
            found.append((match[1] + match[3], _Import(match[1], names, match[3])))
        elif match := whole.fullmatch(line):
            found.append((f" {match[1]}", _Import(line[:-1])))  # sorts before any `from`
        else:
            return None
    return unique(found)


def _merge_names(base: _Import | None, ours: _Import, theirs: _Import) -> _Import | None:
    sides = (base.names if base else (), ours.names, theirs.names)
    old, mine, other = ({name: name for name in side} for side in sides)
    merged = merge_entries(old, mine, other)
    return ours._replace(names=tuple(merged)) if merged else None
