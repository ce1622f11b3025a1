"""The fixes that golangci-lint 2 offers, and which of them cannot change what a program does."""

import base64
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from detour.fix.drafts import Splice
from detour.fix.linters import Linter, Profile

RUN = Profile(
    "golangci-lint run",
    valued="-c --config --build-tags -E --enable -D --disable --enable-only --default "
    "--new-from-rev --new-from-merge-base --modules-download-mode",
    flags="--no-config --fast-only -n --new --whole-files --tests=false",
    skipped="--timeout -j --concurrency --color",
)
FORMATTERS = frozenset({"gofmt", "gofumpt", "goimports", "gci", "golines", "swaggo"})
_EVERYTHING = (
    *("--fix=false", "--output.json.path=stdout", "--show-stats=false", "--path-mode=abs"),
    *("--max-same-issues=0", "--max-issues-per-linter=0", "--uniq-by-line=false"),
    *("--issues-exit-code=0", "--allow-parallel-runners"),
)
# By the start of the message. Staticcheck's SA rules find bugs, and its ST1003 renames.
# intrange and copyloopvar are left out: neither sees that the loop changes its limit or its copy.
_SAFE = {
    # These would not panic as before, or would convert, compare or round in another way.
    "staticcheck": r"S1(?!001|016|025)\d{3}|ST10(?:17|23)|QF10(?!05|09|10)\d\d",
    "modernize": r"(?:any|minmax|rangeint|forvar|plusbuild|stringscutprefix|slicescontains)\b",
    "usestdlibvars": r'"[A-Z\d]+" ',  # it takes "get" for "GET"
    "perfsprint": r"(?:integer|bool|hex)-format",
    **dict.fromkeys(("whitespace", "wsl", "wsl_v5", "nlreturn", "tagalign", "nakedret"), ""),
}
_PROSE = ("misspell", "godot", "dupword")  # in a string, a word may be compared or stored


class Issue(NamedTuple):
    path: Path
    linter: str
    message: str
    splices: tuple[Splice, ...]  # none unless it has exactly one fix


def issues(tool: Linter, folders: Iterable[Path]) -> list[Issue]:
    done = tool.run(*_EVERYTHING, *sorted(set(map(str, folders))))
    try:
        report = next(line for line in done.stdout.splitlines() if line.startswith(b'{"Issues"'))
        return [_issue(row) for row in json.loads(report)["Issues"] or ()]
    except (StopIteration, ValueError, LookupError, TypeError):
        raise tool.failure(done) from None


def _issue(row: dict[str, Any]) -> Issue:
    fixes = row.get("SuggestedFixes") or []
    edits = fixes[0]["TextEdits"] or () if len(fixes) == 1 else ()
    splices = (Splice(e["Pos"], e["End"], base64.b64decode(e["NewText"] or "")) for e in edits)
    path = Path(row["Pos"]["Filename"]).resolve()
    return Issue(path, row["FromLinter"], row["Text"], tuple(splices))


def is_safe(issue: Issue, data: bytes) -> bool:
    if not issue.splices or not all(0 <= s.start <= s.end <= len(data) for s in issue.splices):
        return False
    if issue.linter in _PROSE:
        return all(_is_in_a_remark(data, each) for each in issue.splices)
    return issue.linter in _SAFE and bool(re.match(_SAFE[issue.linter], issue.message))


def _is_in_a_remark(data: bytes, splice: Splice) -> bool:
    """Not in a string, a directive or marker, an example's expected output or C code."""
    tokens = rb"""//[^\n]*|/\*(?s:.*?)\*/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    if re.search(rb'(?i)// *(?:unordered )?output:|import "C"', data):
        return False
    around = (
        m for m in re.finditer(tokens, data) if m.start() <= splice.start <= splice.end <= m.end()
    )
    return any(re.match(rb"// (?!\s*[+@])|/\*", match[0]) for match in around)
