"""A structured report of a failure: JSON with `lint`, `test_failures` or `git_status`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from detour.core.model import Finding
from detour.core.redaction import ends

_MAX_COUNT = 2_000
_TOOL = "forensics"


def read_forensics(text: str) -> list[Finding]:
    """The findings of such a report; none for any other text."""
    report = _object(_parsed(text.removeprefix("\ufeff")))
    report = _object(report.get("forensics", report))
    return [
        *_git(_object(report.get("git_status"))),
        *(_test(_object(each)) for each in _list(report.get("test_failures"))),
        *_lint(_object(report.get("lint"))),
    ]


def _parsed(text: str) -> object:
    """JSON, also as people and models paste it: fenced, commented, with a trailing comma."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    lines = [line for line in text.splitlines() if not line.lstrip().startswith(("```", "//"))]
    with suppress(ValueError, RecursionError):
        return json.loads(re.sub(r",(?=\s*+[}\]])", "", "\n".join(lines)))
    return None


def _git(state: dict[str, Any]) -> Iterator[Finding]:
    for path in filter(None, map(_text, _list(state.get("conflicts")))):
        yield Finding("merge-conflict", _TOOL, f"conflicts: {path}", path)
    if behind := _count(state.get("behind_upstream")):
        yield Finding("behind-upstream", _TOOL, f"behind_upstream: {behind}")


def _test(failure: dict[str, Any]) -> Finding:
    code, module, name = (_text(failure.get(key)) for key in ("type", "module", "name"))
    fixture = _text(failure.get("fixture"))
    message = f"{code}: {_text(failure.get('message')) or fixture or name or module}".strip(": ")
    finding = _placed(Finding("unknown", _TOOL, message, code=code), failure)
    code = code.strip(" .").lower()
    if code == "modulenotfounderror":
        return finding._replace(kind="missing-dependency", name=module or name)
    if code in ("importerror", "nameerror"):
        origin = module if name else ""
        return finding._replace(kind="missing-import", name=name or module, origin=origin)
    if code in ("fixturenotfounderror", "fixturelookuperror"):
        return finding._replace(kind="missing-fixture", name=fixture or name)
    return finding


def _lint(lint: dict[str, Any]) -> Iterator[Finding]:
    errors, fixable = lint.get("errors"), _count(lint.get("fixable"))
    entries = _list(errors) or [{"count": _count(errors) or fixable}]
    number = 0
    for entry in map(_object, entries):
        rule = _text(entry.get("rule"))
        kind = "type-errors" if "type" in rule.replace("_", "-").split("-") else "lint-errors"
        for _ in range(min(_count(entry.get("count", 1)), _MAX_COUNT - number)):
            number += 1
            # A report gives only counts, so the number keeps its findings apart.
            message = f"{_text(entry.get('message')) or rule or 'lint'} #{number}"
            safe = number <= fixable or entry.get("fixable") is True
            yield _placed(Finding(kind, _TOOL, message, code=rule, fixable=safe), entry)


def _placed(finding: Finding, entry: dict[str, Any]) -> Finding:
    path = _text(entry.get("file")) or _text(entry.get("path"))
    return finding._replace(
        path=path, line=_count(entry.get("line")), test=_text(entry.get("test"))
    )


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value[:_MAX_COUNT] if isinstance(value, list) else []


def _text(value: object) -> str:
    return ends(value.partition("\n")[0], 1_000, 0, "…") if isinstance(value, str) else ""


def _count(value: object) -> int:
    """A whole number, also when it is written as 5.0 or "5"; 0 for anything else."""
    whole = isinstance(value, int | float | str) and re.fullmatch(r"(\d{1,9})(?:\.0+)?", str(value))
    return int(whole[1]) if whole else 0
