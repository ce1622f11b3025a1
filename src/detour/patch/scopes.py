"""The parts of a file that the lines after `@@` point to."""

import re

from detour.patch.fit import loose
from detour.patch.indentation import indent_of
from detour.patch.search import MAX_CANDIDATES, Index

MAX_SCOPES = 8  # of more, only the innermost are followed
_DEFINITION = re.compile(
    r"(?:(?:export|default|pub|async|public|private|static|abstract|final) ){0,4}"
    r"(?:def|class|function|func|fn|struct|interface|enum|impl|trait|module) "
    r"(?:\([^()]{0,80}\) )?(\w+)"
)


def defined_name(line: str) -> str | None:
    found = _DEFINITION.match(line.lstrip())
    return found[1] if found else None


def find_scope(index: Index, scopes: tuple[str, ...]) -> list[int] | None:
    """The lines that the innermost scope can mean.

    None if the scopes are mere remarks; empty if one names a definition that is not there.
    """
    found: list[int] | None = None
    for scope in scopes[-MAX_SCOPES:]:
        lines = _lines_meant(index, scope, found[0] + 1 if found else 0)
        if found and lines:
            blocks = [block_of(index, at) for at in found]
            lines = [at for at in lines if any(at in block for block in blocks)] or lines
        if lines:
            found = lines
        elif defined_name(scope):
            return []
    return found if found is None or len(found) < MAX_CANDIDATES else None


def _lines_meant(index: Index, scope: str, start: int) -> list[int]:
    """Lines equal to the scope; else that begin with it; else that define the same name."""
    if equal := index.places_of(scope, start):
        return equal
    key, name = loose(scope), defined_name(scope)
    holders = list(index.holding(name or key, start))
    begun = re.compile(re.escape(key[:200]) + (r"\b" if key[:200][-1].isalnum() else ""))
    return [at for at in holders if begun.match(index.keys[at])] or [
        at for at in holders if defined_name(index.keys[at]) == (name or key)
    ]


def reach_of(index: Index, scope: int) -> int:
    """The last line at which a hunk with this scope can start: where the next definition does."""
    later = index.whole[block_of(index, scope).stop :] if defined_name(index.keys[scope]) else ()
    return next((at for at in later if defined_name(index.keys[at])), len(index.lines))


def block_of(index: Index, start: int) -> range:
    """A line and those indented under it, with the brackets that close it."""
    if start not in index.blocks:
        index.blocks[start] = range(start, _end_of_block(index, start))
    return index.blocks[start]


def _end_of_block(index: Index, start: int) -> int:
    depth = len(indent_of(index.lines[start]))
    for at in index.whole[start + 1 :]:
        key = index.keys[at]
        if key and len(indent_of(index.lines[at])) <= depth and key[0] not in ")]}{":
            return at
    return len(index.lines)
