"""Whether a new order of a script's imports may change what the program does."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.node.aliases import Aliases
from detour.text import Message, say

TEMPLATES = (".vue", ".svelte", ".astro")
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", *TEMPLATES)
MAX_FOLLOWED = 200  # files read for one import
_MAX_BYTES = 2**20
_LOAD = re.compile(
    rb"""(?mx) ^[ \t]*+(?:
        (?P<bare> import[ \t]*+ | require\( )
      | (?:import|export)\b(?![ ]type\b)[^'";=()]{0,2000}?\bfrom\s*+
      | (?:const|let|var|import)\b[^'";=()]{0,2000}=\s*+require\(
    ) ['"](?P<name>[^'"\n]++)['"]"""
)
# At the margin: a call or an assignment that is neither a declaration nor an export.
_ACTS = re.compile(
    rb"(?m)^(?:(?:if|try|for|await)\b|\(|(?!(?:module|exports|import|function|require)\b)"
    rb"[\w$]++(?:\.[\w$]++|\[[^\]\n]*+\]|(?!))*+(?:\(| *+(?:\|\||\?\?)?=(?!=)))"
)
_SETS_UP = re.compile(rb"(?m)^(?:process\.env|globalThis|global|window)\b[^=\n(]*+=(?!=)")
_MAKES_A_VALUE = re.compile(
    rb"(?m)^(?:export default |(?:export )?(?:const|let|var) [^=\n]++= *+)"
    rb"(?:await |new )?(?!(?:require|async|function)\b)[\w$.]++\("
)
_MAY_SET_UP = re.compile(
    rb"(?m)^[ \t]++(?:process\.env|globalThis|global|window)\b[^=\n(]*+=(?!=)|['\"]dotenv\b"
)
_STYLES = (".css", ".scss", ".sass", ".less")


class Risk(NamedTuple):
    why: Message
    is_sure: bool  # otherwise the order only may matter


def risks(path: Path, before: bytes, after: bytes) -> Iterator[Risk]:
    old, places = loads(before), {name: at for at, name in enumerate(loads(after))}
    kept = [name for name in old if name in places]
    swaps = [(a, b) for a, b in combinations(kept, 2) if places[a] > places[b]]
    if not swaps:
        return
    aliases = Aliases(path)
    moved = {name: _set_off(path, name, aliases) for name in {n for pair in swaps for n in pair}}
    for first, second in swaps:
        for one, other in ((first, second), (second, first)):
            why = say("lint.order_set_up", a=one, b=other)
            alone = [data for file, data in moved[one].items() if file not in moved[other]]
            if old[one] or any(map(_SETS_UP.search, alone)):
                yield Risk(why, True)
            elif any(map(_may_act, alone)) and not other.startswith("node:"):
                yield Risk(why, False)
        starts = [_resolve(path, name, aliases) for name in (first, second)]
        in_cycle = starts[0] in moved[second] and starts[1] in moved[first]
        if all(starts) and (in_cycle or path in moved[first] or path in moved[second]):
            yield Risk(say("lint.order_circular", a=first, b=second), False)


def loads(data: bytes) -> dict[str, bool]:
    """What a script loads, in order, and whether just for what loading it does."""
    found: dict[str, bool] = {}
    for match in _LOAD.finditer(data.removeprefix(b"\xef\xbb\xbf")):
        name = match["name"].decode(errors="replace")
        found[name] = found.get(name, False) or bool(match["bare"])
    return found


def _may_act(data: bytes) -> bool:
    """A value that is made at the top may set something up on the way."""
    sets_up = _MAKES_A_VALUE.search(data) and _MAY_SET_UP.search(data)
    passes_on = any(is_bare and not name.endswith(_STYLES) for name, is_bare in loads(data).items())
    return bool(_ACTS.search(data) or sets_up or passes_on)


def _resolve(importer: Path, name: str, aliases: Aliases) -> Path | None:
    meant = [f"{importer.parent}/{name}"] if name.startswith(".") else aliases.places(name)
    bases = (os.path.normpath(each) for each in meant if "\0" not in each)
    # TypeScript writes `.js`.
    stems = (s for b in bases for s in (b, f"{b}/index", re.sub(r"\.[cm]?jsx?$", "", b)))
    places = (stem + suffix for stem in stems for suffix in ("", *SUFFIXES))
    return next((Path(each) for each in places if os.path.isfile(each)), None)


def _set_off(importer: Path, name: str, aliases: Aliases) -> dict[Path, bytes]:
    """The project's files that an import loads. The importer, if it comes round again, is empty."""
    found: dict[Path, bytes] = {}
    waiting = deque([_resolve(importer, name, aliases)])
    while waiting and len(found) < MAX_FOLLOWED:
        if (file := waiting.popleft()) and file not in found:
            found[file] = _read(file) if file != importer and file.suffix in SUFFIXES else b""
            waiting += (_resolve(file, each, aliases) for each in loads(found[file]))
    return found


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return b""
