"""Text with git's conflict markers, read as clean lines and hunks."""

import io
import itertools
from collections.abc import Iterable
from typing import NamedTuple

Lines = tuple[str, ...]  # each with its line break

MARKER_SIZE = 7  # git's, unless the attribute conflict-marker-size says otherwise


class Hunk(NamedTuple):
    """One place that both sides changed."""

    base: Lines
    ours: Lines
    theirs: Lines


def split_lines(text: str) -> Lines:
    """Split as git does; `str.splitlines` would also split at form feeds and the like."""
    return tuple(io.StringIO(text, newline="\n"))


def written(lines: Iterable[str]) -> Lines:
    """The lines that say something, without their trailing space."""
    return tuple(filter(None, map(str.rstrip, lines)))


def _marker(line: str, size: int) -> str:
    sign = line[0]
    is_marker = sign in "<|=>" and line.startswith(sign * size) and not line[size:][:1].strip()
    return sign if is_marker else ""


def free_marker_size(*texts: str) -> int:
    """A size at which no line of the texts, such as a title's underline, looks like a marker."""
    runs = {len(line) - len(line.lstrip(line[0])) for text in texts for line in split_lines(text)}
    return next(size for size in itertools.count(MARKER_SIZE) if size not in runs)


def marker_lines(text: str, size: int = MARKER_SIZE) -> list[int]:
    """The line number at which each hunk begins."""
    return [at for at, line in enumerate(split_lines(text), 1) if _marker(line, size) == "<"]


def has_markers(text: str, size: int = MARKER_SIZE) -> bool:
    return any(_marker(line, size) in ("<", ">") for line in split_lines(text))


def parse(text: str, size: int = MARKER_SIZE) -> list[str | Hunk]:
    """Lines and hunks in order, for any `merge.conflictStyle`. An unclosed hunk stays as lines."""
    parts: list[str | Hunk] = []
    sections: dict[str, list[str]] = {}
    pending: list[str] = []
    section = ""
    for line in split_lines(text):
        pending.append(line)
        step = section + _marker(line, size)
        if not section and step == "<":
            section, sections = "<", {"<": [], "|": [], "=": []}
        elif step in ("<|", "<=", "|="):
            section = step[1]
        elif step == "=>":
            parts.append(Hunk(*(tuple(sections[sign]) for sign in "|<=")))
            section, pending = "", []
        elif section:
            sections[section].append(line)
        else:
            parts.append(pending.pop())
    return [*parts, *pending]


def views(parts: Iterable[str | Hunk]) -> tuple[str, str]:
    """The text with our side of every hunk, and with theirs: the same in every marker style."""
    ours: list[str] = []
    theirs: list[str] = []
    for part in parts:
        ours += part.ours if isinstance(part, Hunk) else (part,)
        theirs += part.theirs if isinstance(part, Hunk) else (part,)
    return "".join(ours), "".join(theirs)
