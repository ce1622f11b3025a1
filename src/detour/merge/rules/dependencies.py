"""Both sides added dependencies to a manifest.

The lines are joined boldly, and the result stands only if it parses to just what both sides said.
"""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence

from detour.merge.entries import Value, merge_entries, unique
from detour.merge.hunks import Hunk, Lines
from detour.merge.rules import keys

Facts = dict[tuple[str, ...], object]  # every value of a manifest, by its place

_REQUIREMENTS = re.compile(
    r".*requirements[^/]*\.(?:txt|in)|(?:.*/)?requirements/[^/]+\.(?:txt|in)"
)
_HOLDS_THEM = re.compile(r"(?i).*dependencies|dependency-groups")
_NAME = re.compile(r"[\w.-]*")
_ARRAY = re.compile(r'([^\[\n]*= *\[)((?:\s*"[^"\n]*",?)*)\s*(\]\s*)')


def merge(path: str, sides: Sequence[str], parts: Sequence[str | Hunk]) -> str | None:
    """`sides` are the base, ours and theirs."""
    name = path.rpartition("/")[2]
    is_a_list = _REQUIREMENTS.fullmatch(path) is not None
    if not (read := _requirements if is_a_list else _READERS.get(name)):
        return None
    pieces = []
    for part in parts:
        if isinstance(part, Hunk):
            lines = keys.settle(part, "requirements.txt") if is_a_list else _joined(part, name)
            if lines is None:
                return None
            part = "".join(lines)
        pieces.append(part)
    text = "".join(pieces)
    text = _with_commas(text) if name == "package.json" else text
    with contextlib.suppress(ValueError, RecursionError):
        base, ours, theirs, found = map(read, (*sides, text))
        if found == _both(base, ours, theirs) and _only_adds(parts, read, base, found):
            return text
    return None


def _merged(*sides: Mapping[str, Value]) -> dict[str, Value] | None:
    return merge_entries(sides[0], sides[1], sides[2])


def _both(*sides: Facts) -> Facts | None:
    places = {repr(place): place for side in sides for place in side}
    merged = _merged(*({repr(place): value for place, value in s.items()} for s in sides))
    return {places[name]: value for name, value in merged.items()} if merged else None


def _only_adds(
    parts: Sequence[str | Hunk], read: Callable[[str], Facts], base: Facts, found: Facts
) -> bool:
    """Whether each side's part of the conflicts adds dependencies, and does nothing else."""
    ours, theirs = (
        read("".join("".join(p[side]) if isinstance(p, Hunk) else p for p in parts))
        for side in (1, 2)
    )
    disputed = {place for place in ours | theirs if ours.get(place) != theirs.get(place)}
    return all(
        place not in base and place in found and any(map(_HOLDS_THEM.fullmatch, place[:-1]))
        for place in disputed
    )


def _joined(hunk: Hunk, name: str) -> Lines | None:
    arrays = [_ARRAY.fullmatch("".join(side)) for side in hunk]
    if all(len(side) == 1 for side in hunk) and all(arrays) and (ours := arrays[1]):
        items = [{i: i for i in re.findall(r'"[^"]*"', each[2])} for each in filter(None, arrays)]
        return (f"{ours[1]}{', '.join(_merged(*items) or ())}{ours[3]}",)
    sides = [unique((line.strip().removesuffix(","), line) for line in side) for side in hunk]
    if len(known := [side for side in sides if side is not None]) < len(sides):
        return None
    merged = _merged(*({key: key for key in side} for side in known)) or {}
    lines = [known[1].get(key) or known[2][key] for key in merged]
    if name.endswith(".toml"):  # the last item of an array may have had no comma
        for at, line in enumerate(lines[:-1]):
            if re.fullmatch(r'\s*"[^"]*"\n', line) and lines[at + 1].lstrip().startswith('"'):
                lines[at] = f"{line[:-1]},\n"
    return tuple(lines)


def _with_commas(text: str) -> str:
    text = re.sub(r'(?<=[^\s,{\[:])(?=\n[ \t]*")', ",", text)
    return re.sub(r",(?=\n[ \t]*[}\]])", "", text)


def _facts(value: object, place: tuple[str, ...] = ()) -> Facts:
    if isinstance(value, list) and any(map(_HOLDS_THEM.fullmatch, place)):
        named: dict[str, list[str]] = {}
        for item in map(str, value):  # one name may have a line for each platform
            named.setdefault(_name_in(item), []).append(item)
        return {(*place, name): sorted(items) for name, items in named.items()}
    if not isinstance(value, dict):
        return {place: [value]}
    return {p: v for key, each in value.items() for p, v in _facts(each, (*place, key)).items()}


def _name_in(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", _NAME.findall(requirement)[0].lower())


def _requirements(text: str) -> Facts:
    lines = (line.strip() for line in text.splitlines())
    return _facts({"dependencies": [line for line in lines if line and not line.startswith("#")]})


def _go(text: str) -> Facts:
    """go.mod's requirements by module, and go.sum's lines by module and version."""
    found: Facts = {}
    for words in (line.removeprefix("require ").split() for line in text.splitlines()):
        if len(words) > 1 and re.match(r"v\d", words[1]) and "=>" not in words:
            place = ("dependencies", " ".join(words[: 2 if "h1:" in words[-1] else 1]))
            found[place] = [found[place], words] if place in found else words
        elif words not in ([], ["("], [")"]):
            found[(" ".join(words),)] = True
    return found


_READERS: dict[str, Callable[[str], Facts]] = {
    "package.json": lambda text: _facts(json.loads(text)),
    **dict.fromkeys(("pyproject.toml", "Cargo.toml"), lambda text: _facts(tomllib.loads(text))),
    **dict.fromkeys(("go.mod", "go.sum"), _go),
}
