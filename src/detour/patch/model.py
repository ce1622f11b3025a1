"""What every edit format is read into, and the two ways an edit is turned down."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from detour.core.errors import DetourError

KEEP, REMOVE, ADD = " ", "-", "+"


class InvalidDiffError(DetourError):
    """The edit cannot be read, or has no single certain place in the file."""

    error_type = "INVALID_DIFF"
    file: str | None = None  # the name in force where an edit turned out to be unreadable


class AlreadyAppliedError(DetourError):
    """The file already holds what the edit asks for."""

    error_type = "ALREADY_APPLIED"


class Row(NamedTuple):
    op: str
    text: str
    ending: str = ""  # only where the edit is known to spell line endings faithfully

    @property
    def blank(self) -> bool:
        return not self.text or self.text.isspace()


Rows = tuple[Row, ...]


class Hunk(NamedTuple):
    rows: Rows
    unprefixed: Rows = ()  # a second reading, for context that was written without its space
    line: int | None = None  # from 0: where the old text is said to start
    new_line: int | None = None
    counted: bool = False  # the header's counts agree with the body
    scopes: tuple[str, ...] = ()  # lines said to stand above the hunk, outermost first
    at_end: bool = False
    final_newline: bool | None = None  # None leaves the file's as it is
    inferred: bool = False  # the edit gave two texts, and the rows come from comparing them

    @property
    def old(self) -> list[str]:
        return [row.text for row in self.rows if row.op != ADD]

    @property
    def new(self) -> list[str]:
        return [row.text for row in self.rows if row.op != REMOVE]


class Operation(Enum):
    UPDATE = "update"
    CREATE = "create"
    DELETE = "delete"
    RENAME = "rename"
    COPY = "copy"


class FileEdit(NamedTuple):
    name: str | None
    hunks: tuple[Hunk, ...] = ()
    operation: Operation = Operation.UPDATE
    new_name: str | None = None  # on an update: the header gave two names and no reason
    executable: bool | None = None
    from_git: bool = False  # under `diff --git`, so named from the top of the repository


class Change(NamedTuple):
    """Lines `start` up to `end` of the file give way to `added`."""

    start: int
    end: int
    added: Rows


def has_changes(rows: Iterable[Row]) -> bool:
    return any(row.op != KEEP for row in rows)


def solid(rows: Iterable[Row], ops: str) -> list[Row]:
    """The rows of these kinds that are not blank."""
    return [row for row in rows if row.op in ops and not row.blank]
