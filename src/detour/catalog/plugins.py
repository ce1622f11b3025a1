"""Detours that installed packages export through the entry point group `detour.detours`."""

from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple

from detour.fix.proposal import Detour

GROUP = "detour.detours"


class Plugins(NamedTuple):
    detours: list[Detour]
    broken: dict[str, str]  # an entry point, and why it did not load


@cache
def plugins() -> Plugins:
    found = Plugins([], {})
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            detour = entry.load()
            if not isinstance(detour, Detour):
                raise TypeError("it is not a detour.Detour")
            found.detours.append(detour)
        except Exception as error:
            found.broken[entry.value] = f"{type(error).__name__}: {error}"
    return found
