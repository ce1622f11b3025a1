"""The JSON formats of ruff, eslint, mypy and pyright."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from detour.core.model import Finding
from detour.diagnose.json_values import MAX_ITEMS, as_count, as_list, as_object, as_text, closed
from detour.diagnose.plain import MAX_OUTPUT
from detour.diagnose.tools.mypy import mypy_clue
from detour.diagnose.tools.pyright import pyright_clue
from detour.diagnose.tools.ruff import lint_clue
from detour.diagnose.transcript import Clue, Transcript

_START = r'(?m)^(?:\[\s*+)?\{\s*+"(?:cell|filePath|file|version)":'
_ESLINT_ERROR = 2


def read(out: Transcript) -> Iterator[Clue]:
    first = out.first("{", r" {0,2}\[?\{")
    if first is None:  # a test printed it
        return
    at = out.lines.index(first.string)
    for document in _documents(out.failure.output):
        for entry in as_list(document) or [document]:
            yield from _clues(at, as_object(entry))


def _documents(output: str) -> Iterator[object]:
    """One report, or one on each line. The plain lines will not do, as long ones are clipped."""
    if len(output) <= MAX_OUTPUT:
        return _reports(output, is_cut=False)
    half = MAX_OUTPUT // 2
    ends = (_reports(output[end], is_cut=True) for end in (slice(half), slice(-half, None)))
    return islice(chain.from_iterable(ends), MAX_ITEMS)


def _reports(text: str, *, is_cut: bool) -> Iterator[object]:
    start, decode, end = re.compile(_START), json.JSONDecoder().raw_decode, 0
    for _ in range(MAX_ITEMS):
        if not (found := start.search(text, end)):
            return
        try:
            document, end = decode(text, found.start())
        except (ValueError, RecursionError):
            break
        yield document
    else:
        return
    if is_cut:
        with suppress(ValueError, RecursionError):
            yield json.loads(closed(text[found.start() :]))


def _clues(at: int, entry: dict[str, Any]) -> Iterator[Clue]:
    if "noqa_row" in entry:
        place = as_object(entry.get("location"))
        fields = entry | place | {"file": entry.get("filename"), "line": place.get("row")}
        safe = as_object(entry.get("fix")).get("applicability") == "safe"
        yield lint_clue(at, _finding("lint-errors", "ruff", fields)._replace(fixable=safe))
    if "hint" in entry and entry.get("severity") == "error":
        yield mypy_clue(at, _finding("type-errors", "mypy", entry), as_text(entry["hint"]))
    for each in map(as_object, as_list(entry.get("messages"))):
        if each.get("severity") == _ESLINT_ERROR:
            fields = each | {"file": entry.get("filePath"), "code": each.get("ruleId")}
            finding = _finding("lint-errors", "eslint", fields)
            yield Clue(at, finding._replace(fixable="fix" in each))
    for each in map(as_object, as_list(entry.get("generalDiagnostics"))):
        if each.get("severity") == "error":
            start = as_object(as_object(each.get("range")).get("start"))
            line, column = (as_count(start.get(key)) + 1 for key in ("line", "character"))
            fields = each | {"code": each.get("rule"), "line": line, "column": column}
            yield pyright_clue(at, _finding("type-errors", "pyright", fields))


def _finding(kind: str, tool: str, fields: dict[str, Any]) -> Finding:
    message, path, code = (as_text(fields.get(key)) for key in ("message", "file", "code"))
    line, column = (as_count(fields.get(key)) for key in ("line", "column"))
    return Finding(kind, tool, message, path, line, column, code)
