"""The managers of git hooks: pre-commit, husky, lint-staged and lefthook."""

from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

_REFUSALS = (
    ("husky - ", r"husky - (?P<name>[\w-]+) (?:script failed|hook exited with code)"),
    ("husky > ", r"husky > (?P<name>[\w-]+) hook failed"),
    ("🥊 ", r"🥊 +(?P<name>\w[\w:-]*)(?:$|:| \()"),
    ("hook failed", r"\W{0,3}(?P<name>(?i:pre-commit|pre-push|commit-msg)):? hook failed"),
)
_LEFTHOOK = r"  ✗ (?P<name>\S+) +· "
_LINT_STAGED = r"✖ lint-staged failed because `--fail-on-changes`"
_MODIFIED = "- files were modified by this hook"


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches("- hook id: ", r"- hook id: (?P<name>\S+)"):
        if out.line(at - 1).endswith("Failed"):
            modified = _MODIFIED in out.lines[at + 1 : at + 4]
            kind = "hook-modified-files" if modified else "hook-rejected"
            message = f"{match['name']}: {_MODIFIED[2:] if modified else 'Failed'}"
            yield Clue(at, found(kind, "hook", match, message=message))
    for cue, pattern in _REFUSALS:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("hook-rejected", "hook", match))
    if "lefthook" in out.text:
        for at, match in out.matches("✗ ", _LEFTHOOK):
            yield Clue(at, found("hook-rejected", "hook", match))
    for at, match in out.matches("--fail-on-changes", _LINT_STAGED):
        yield Clue(at, found("hook-modified-files", "hook", match))
