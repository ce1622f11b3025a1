"""A structured report of a failure: JSON with `lint`, `test_failures` or `git_status`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from detour.core.model import Finding
from detour.diagnose.json_values import MAX_ITEMS, as_count, as_list, as_object, as_text, closed
from detour.diagnose.plain import MAX_OUTPUT

_TOOL = "forensics"


def read_forensics(text: str) -> list[Finding]:
    """The findings of such a report; none for any other text."""
    if len(text) > MAX_OUTPUT:
        text = closed(text[max(text.find("{", 0, 1000), 0) : MAX_OUTPUT // 2])
    report = as_object(_parsed(text.removeprefix("\ufeff")))
    report = as_object(report.get("forensics", report))
    return [
        *_git(as_object(report.get("git_status"))),
        *(_test(as_object(each)) for each in as_list(report.get("test_failures"))),
        *_lint(as_object(report.get("lint"))),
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
    for path in filter(None, map(as_text, as_list(state.get("conflicts")))):
        yield Finding("merge-conflict", _TOOL, f"conflicts: {path}", path)
    if behind := as_count(state.get("behind_upstream")):
        yield Finding("behind-upstream", _TOOL, f"behind_upstream: {behind}")


def _test(failure: dict[str, Any]) -> Finding:
    code, module, name = (as_text(failure.get(key)) for key in ("type", "module", "name"))
    fixture = as_text(failure.get("fixture"))
    message = f"{code}: {as_text(failure.get('message')) or fixture or name or module}".strip(": ")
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
    errors, fixable = lint.get("errors"), as_count(lint.get("fixable"))
    entries = as_list(errors) or [{"count": as_count(errors) or fixable}]
    number = 0
    for entry in map(as_object, entries):
        rule = as_text(entry.get("rule"))
        kind = "type-errors" if "type" in rule.replace("_", "-").split("-") else "lint-errors"
        for _ in range(min(as_count(entry.get("count", 1)), MAX_ITEMS - number)):
            number += 1
            # A report gives only counts, so the number keeps its findings apart.
            message = f"{as_text(entry.get('message')) or rule or 'lint'} #{number}"
            safe = number <= fixable or entry.get("fixable") is True
            yield _placed(Finding(kind, _TOOL, message, code=rule, fixable=safe), entry)


def _placed(finding: Finding, entry: dict[str, Any]) -> Finding:
    path = as_text(entry.get("file")) or as_text(entry.get("path"))
    return finding._replace(
        path=path, line=as_count(entry.get("line")), test=as_text(entry.get("test"))
    )
