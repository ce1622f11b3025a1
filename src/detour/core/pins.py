"""What a lock file pins, and which of its pins a newer lock has moved."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

_TABLE = re.compile(r'(?m)^\[\[package\]\]\nname = "([^"\n]+)"\nversion = "([^"\n]+)"\n')
_SOURCE = re.compile(r"(?m)^source = .*|^\[package\.source\]\n(?:.+\n?)*")
_IN_THE_PROJECT = re.compile(r'\b(?:editable|virtual|directory|path)\b(?: =|")')
_NAME = re.compile(r"@?[\w.-]+(?:/[\w.-]+)*")


class Pin(NamedTuple):
    version: str
    entry: str = ""  # its text in the lock, which names what it needs
    source: str = ""


Pins = Mapping[str, Sequence[Pin]]  # by name; the project's own packages are left out


def table_pins(text: str) -> Pins:
    """Of a list of `[[package]]` tables, as uv, Poetry, PDM and Cargo write it."""
    _, *parts = _TABLE.split(text.replace("\r\n", "\n"))
    pins: dict[str, list[Pin]] = {}
    for name, version, entry in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        entry = entry.partition("[[package]]")[0]
        source = "".join(_SOURCE.findall(entry)).strip()
        if not _IN_THE_PROJECT.search(re.sub(r'"[^"]*/[^"]*"', "", source)):
            pins.setdefault(name, []).append(Pin(version, entry, source))
    return pins


def moved(old: Pins, new: Pins, is_asked: Callable[[str, str], bool]) -> list[str]:
    """Each pin that gave way to another, as "name 1.0 -> 1.1", and that nobody asked to.

    `is_asked(name, version)` says whether a manifest now rules that version out. What such a
    package needs may move with it.
    """
    changes = {}
    for name in old.keys() & new.keys():
        was, now = ({(pin.version, pin.source) for pin in each[name]} for each in (old, new))
        if was - now and now - was:
            version, other = min(was - now)[0], max(now - was)[0]
            changes[name] = version, other if other != version else "another source"
    free = with_needs(new, {name for name, (was, _) in changes.items() if is_asked(name, was)})
    return [f"{n} {' -> '.join(changes[n])}" for n in sorted(changes.keys() - free)]


def is_unread(text: str, old: Pins, new: Pins) -> bool:
    """Whether a lock in which no pin was found does name packages: then none could be compared."""
    return not old and not new.keys().isdisjoint(re.findall(r"(?:@[\w.-]+/)?[\w.-]+", text))


def with_needs(pins: Pins, names: set[str]) -> set[str]:
    """These names, and every locked one that their entries lead to."""
    waiting, found = list(names), set(names)
    while waiting:
        named = {word for pin in pins.get(waiting.pop(), ()) for word in _NAME.findall(pin.entry)}
        waiting += (needed := named.intersection(pins) - found)
        found |= needed
    return found
