"""Files that people do not edit: generated, vendored or ignored by git."""

import re
from functools import cached_property
from pathlib import Path

from detour.fix.proposal import Situation

_SIGNED = (
    rb"(?m)^\W*(?:Code generated .* DO NOT EDIT\.|.*@generated\b)"
    rb"|(?i:^\W*(?://|/\*|\*|<!--)\W*(?:this (?:file|code) (?:is|was|has been) )?"
    rb"(?:auto-?|automatically )generated(?: by\b| file\b|\W+do not\b|\W*$))"
)
_HEAD = 2_000  # bytes in which a generator signs its work
_COPIED = frozenset({"vendor", "third_party", "node_modules"})


class Derived:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation

    @cached_property
    def _listed(self) -> set[str]:
        return set(self._situation.worktree.names)

    def holds(self, path: Path, data: bytes) -> bool:
        file = self._situation.relative(path)
        is_ours = file in self._listed and _COPIED.isdisjoint(file.split("/"))
        return not is_ours or bool(re.search(_SIGNED, data[:_HEAD]))
