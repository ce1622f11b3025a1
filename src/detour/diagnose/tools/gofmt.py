"""gofmt, gofumpt and goimports, which print alike: a diff, a list of files, or nothing."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import Clue, Transcript, found

_DIFF = r"diff (?:-u )?(?P<path>.+\.go)\.orig (?P=path)$"
_LISTED = r"(?:\w[\w ]*(?:fmt|format)[\w ]*: +)?(?P<path>[\w./][^\s:]*\.go)$"
_ASKED = r"\b(?:gofmt|gofumpt|goimports)(?: -\S+)* -l\b"
_TASK_FAILED = r"(?:g?make\S*: \*\*\* \[|error: [Rr]ecipe `)"
_HOOK_FAILED = r"(?:🥊|(?:  )?✗) +[\w:-]*(?:fmt|format)|[\w -]*(?:fmt|format)[\w -]*\.+Failed"
_SAID_SO = (
    rf"(?m)\bgo-?(?:fmt|fumpt|imports)\b|^{_TASK_FAILED}[^\]`]*(?:fmt|format)|^(?:{_HOOK_FAILED})"
)
# A hook's own words, which may have been taken for a runner's prefix.
_COMPLAINT = r"(?i)\b(?:not (?:\w+ )?formatted|unformatted|needs? formatting)\b"
_READ = 20_000  # characters
_LAST_WORDS = r"(?!.*(?:not found|o such file|denied))"
_OTHER_FAULT = r"(?m)\.go:\d|^\s*(?:--- )?FAIL\b"
_SILENT = r"(?:test|\[\[?) -z [$(`]+(gofmt|gofumpt|goimports)(?: -\S+)* -l [^|;&<>()`]*[)`][ \]]*"
_UNFORMATTED = "the file is not formatted"


def read(out: Transcript) -> Iterator[Clue]:
    text = f"{out.failure.command}\n{out.text}"
    tool = "gofumpt" if "gofumpt" in text else "goimports" if "goimports" in text else "gofmt"
    files = list(out.matches(".go.orig ", _DIFF))
    # With -l they exit 0, so their list explains a failure only if nothing else does.
    may_list = not files and out.failure.exit_code != 0 and not re.search(_OTHER_FAULT, out.text)
    if may_list and (
        re.search(_COMPLAINT, out.failure.output[-_READ:])
        or re.search(_ASKED, text)
        or re.search(_SAID_SO, out.text)
    ):
        files = list(out.matches(".go", _LISTED))
    for at, match in files:
        yield Clue(at, found("lint-errors", tool, match, message=_UNFORMATTED, fixable=True))
    # `test -z "$(gofmt -l .)"` lists nothing, but make echoes it, or the recipe says what to run.
    for at, match in out.matches(tool, _LAST_WORDS) if may_list and not files else ():
        if re.match(_TASK_FAILED, out.line(at + 1)):
            yield Clue(at, found("lint-errors", tool, match, fixable=True))


def read_silence(out: Transcript) -> Iterator[Clue]:
    """Alone on its line, `test -z "$(gofmt -l .)"` can fail in silence for only one reason."""
    line = " && ".join(" ".join(each.words) for each in out.commands)
    if out.failure.exit_code == 1 and (match := re.fullmatch(_SILENT, line)):
        yield Clue(0, Finding("lint-errors", match[1], _UNFORMATTED, fixable=True))
