"""The managers of git hooks: pre-commit, husky, lint-staged and lefthook."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.core.tools import kind_by_name
from detour.diagnose.transcript import Clue, Transcript, found

_REFUSALS = (
    ("husky - ", r"husky - (?P<name>[\w-]+) (?:script failed|hook exited with code)"),
    ("husky > ", r"husky > (?P<name>[\w-]+) hook failed"),
    ("🥊 ", r"🥊 +(?P<name>\w[\w:-]*)(?:$|:| \()"),
    ("hook failed", r"\W{0,3}(?P<name>(?i:pre-commit|pre-push|commit-msg)):? hook failed"),
)
_LEFTHOOK = r"(?:  )?✗ +(?P<name>\w[\w:-]*)(?: +· |: .*)?(?: \([\d.]+ seconds\))?(?:$|(?<=· ))"
_LINT_STAGED = r"✖ lint-staged failed because `--fail-on-changes`"
_FAILED = r"(?P<name>\w[^:]*?)\.{3,}+Failed$"
_REWRITERS = r"(?i)\b(?:format\w*|fmt|black|isort|prettier|fix|fixer|trim)\b"
_MODIFIED = "- files were modified by this hook"


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches("- hook id: ", r"- hook id: (?P<name>\S+)"):
        if out.line(at - 1).endswith("Failed"):
            modified = _MODIFIED in out.lines[at + 1 : at + 4]
            kind = "hook-modified-files" if modified else "hook-rejected"
            message = f"{match['name']}: {_MODIFIED[2:] if modified else 'Failed'}"
            yield Clue(at, found(kind, "hook", match, message=message))
    for at, match in out.matches(".Failed", _FAILED):
        if not out.line(at + 1).startswith("- hook id: "):
            yield _filtered(at, found("hook-rejected", "hook", match))
    for cue, pattern in _REFUSALS:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("hook-rejected", "hook", match))
    if "lefthook" in out.text or "summary: (done in " in out.text:
        for at, match in out.matches("✗ ", _LEFTHOOK):
            yield Clue(at, found("hook-rejected", "hook", match))
    for at, match in out.matches("--fail-on-changes", _LINT_STAGED):
        yield Clue(at, found("hook-modified-files", "hook", match))


def _filtered(at: int, finding: Finding) -> Clue:
    """`grep` has left only pre-commit's line for the hook, so its name is all there is to go by."""
    rewrites = re.search(_REWRITERS, finding.name)
    kind = "hook-modified-files" if rewrites else kind_by_name(finding.name)
    return Clue(at, finding._replace(message=f"{finding.name}: Failed"), kind)
