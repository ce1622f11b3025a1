"""The check modes of black, isort, prettier and oxfmt: the files that each would rewrite."""

from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

_RULES = (
    ("black", "would reformat ", r"would reformat (?P<path>.+)"),
    ("isort", " Imports are incorrectly", r"ERROR: (?P<path>.+) Imports are incorrectly sorted"),
)
_PRETTIER = r"\[warn\] (?!Code style issues|Ignored unknown)(?P<path>.+\.\w+)$"
_OXFMT = r"(?P<path>(?![\s+])[^:\"|]+\.\w+) \(\d+ms\)$"
_COUNT = r"[1-9]\d* files? would be reformatted"


def read(out: Transcript) -> Iterator[Clue]:
    for tool, cue, pattern in _RULES:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("lint-errors", tool, match, fixable=True))
    if "Code style issues " in out.text or "Checking formatting..." in out.text:
        for at, match in out.matches("[warn] ", _PRETTIER):
            yield Clue(at, found("lint-errors", "prettier", match, fixable=True))
    if out.first("Format issues found", "Format issues found in above"):
        for at, match in out.matches("ms)", _OXFMT):
            yield Clue(at, found("lint-errors", "oxfmt", match, message="format", fixable=True))
    if "ould reformat" not in out.text and "unformatted: " not in out.text:  # as with --diff
        for at, match in out.matches("would be reformatted", _COUNT):
            tool = "black" if match.string.endswith(".") else "ruff-format"
            yield Clue(at, found("lint-errors", tool, match, fixable=True))
