"""Values of the expected type out of untrusted JSON; an empty one where it holds anything else."""

import re
from typing import Any

from detour.core.encoding import JSON_STRING
from detour.core.redaction import ends

MAX_ITEMS = 2_000
_DEEPEST = 100
_STRING_OR_BRACKET = JSON_STRING + r"|[][{}]"


def closed(start: str) -> str:
    """The start of a document that is too long to parse, ended after its last whole item."""
    awaited, end, ending = "", 0, ""
    for token in re.finditer(_STRING_OR_BRACKET, start):
        if token[0] in "[{":
            awaited = "]}"[token[0] == "{"] + awaited
        elif token[0] in "]}":
            awaited = ending = awaited[1:]
            end = token.end()
        if not awaited or len(awaited) > _DEEPEST:
            break
    return start[:end] + ending


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return ends(value.partition("\n")[0], 1_000, 0, "…") if isinstance(value, str) else ""


def as_count(value: object) -> int:
    """A whole number, also when it is written as 5.0 or "5"; 0 for anything else."""
    whole = isinstance(value, int | float | str) and re.fullmatch(r"(\d{1,9})(?:\.0+)?", str(value))
    return int(whole[1]) if whole else 0
