"""oxlint, which picks its layout by where it runs: a terminal, an agent or GitHub Actions."""

import re
from collections.abc import Iterator

from detour.core.repeating import is_git_only
from detour.diagnose.commit_hook import QUIET
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_RULE = r"(?P<code>[\w@/-]+\([\w/-]+\))"
_PLACE = rf"(?P<path>{PATH}):(?P<line>\d+):(?P<column>\d+)"
_AGENT = rf"{_PLACE}: (?P<level>error|warning) {_RULE}: (?P<message>.+?)(?: help: .*)?$"
_ONE_LINE = (
    (": error ", _AGENT),
    (": warning ", _AGENT),
    (")]", rf"{_PLACE}: (?P<message>.+) \[(?P<level>Error|Warning)/{_RULE}\]$"),
    (
        ",title=",
        r"::(?P<level>error|warning) file=(?P<path>[^,]+),line=(?P<line>\d+),endLine=\d+,"
        rf"col=(?P<column>\d+),endColumn=\d+,title={_RULE}::(?:.+?:\d+:\d+: )?(?P<message>.+)",
    ),
)
_FRAME = rf" +(?:,-|╭─)\[{_PLACE}\]$"
_TITLE = rf" *(?P<level>[x\xd7!⚠]) {_RULE}: (?P<message>.+)"
_WARNINGS = ("warning", "Warning", "!", "⚠")
_SUMMARY = r"Finished in \S+ on \d+ files? |Exceeded maximum number of warnings"
_AFTER_A_HOOK = ("husky - pre-", "error: failed to push ")


def read(out: Transcript) -> Iterator[Clue]:
    clues = [
        (Clue(at, found("lint-errors", "oxlint", match)), match["level"])
        for cue, pattern in _ONE_LINE
        for at, match in out.matches(cue, pattern)
    ]
    for cue in (",-[", "╭─["):
        for at, place in out.matches(cue, _FRAME):
            if title := re.match(_TITLE, out.line(at - 1)):
                said = {"code": title["code"], "message": title["message"]}
                clues.append(
                    (Clue(at, found("lint-errors", "oxlint", place, **said)), title["level"])
                )
    if any(level not in _WARNINGS for _, level in clues) or (clues and _warnings_fail(out)):
        yield from (clue for clue, _ in clues)


def _warnings_fail(out: Transcript) -> bool:
    """Its output is the same whether or not they do."""
    asked = re.search(r"oxlint.* --(?:deny|max)-warnings", f"{out.failure.command}\n{out.text}")
    is_alone = [command.program for command in out.commands] == ["oxlint"]
    return bool(asked or (is_alone and out.failure.exit_code) or _stopped_git(out))


def _stopped_git(out: Transcript) -> bool:
    """A hook's line is not echoed. But had git gone on, it would have had the last word."""
    hooked = [each for each in out.commands if each.git_verb in ("commit", "push")]
    said = (line for line in reversed(out.lines) if line and not line.startswith(_AFTER_A_HOOK))
    if not (hooked and is_git_only(out.failure.command) and re.match(_SUMMARY, next(said, ""))):
        return False
    is_quiet = any(re.fullmatch(QUIET, word) for each in hooked for word in each.argv)
    return not is_quiet or (len(out.commands) == 1 and bool(out.failure.exit_code))
