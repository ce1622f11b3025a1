"""rustc, clippy, rustfmt and cargo's tests."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import Clue, Transcript, found

_PLACE = r"(?P<path>[^:]+\.rs):(?P<line>\d+):(?P<column>\d+)"
_ERROR = r"error(?:\[(E\d+)\])?: (.+)"
_LINT = r"#(\w+)$|`-D ([\w:-]+)` implied by|#\[deny\(([\w:]+)\)\]"
_PANIC = rf"thread '(?P<name>[^']+)'(?: \(\d+\))? panicked at (?:'(?P<message>.*)', )?{_PLACE}"
_UNFORMATTED = r"Diff in (?P<path>.+\.rs)(?::| at line )(?P<line>\d+):"
_MAX_NOTES = 40


def read(out: Transcript) -> Iterator[Clue]:
    yield from _compiled(out)
    for at, match in out.matches("Diff in ", _UNFORMATTED):
        yield Clue(at, found("lint-errors", "rustfmt", match, fixable=True))
    failed = {m[1]: at for at, m in out.matches("... FAILED", r"test (.+) \.\.\. FAILED$")}
    failed |= {m[1]: at for at, m in out.matches(" stdout ----", r"---- (.+) stdout ----$")}
    for at, match in out.matches(" panicked at ", _PANIC):
        test = match["name"] if failed.pop(match["name"], None) is not None else ""
        values = [line.strip() for line in out.lines[at + 2 : at + 4]]
        values = [value for value in values if value.startswith(("left: ", "right: "))]
        message = "; ".join([match["message"] or out.line(at + 1), *values])
        if test or match["name"] == "main":
            yield Clue(at, found("unknown", "cargo", match, name="", test=test, message=message))
    for test, at in failed.items():
        yield Clue(at, Finding("unknown", "cargo", test, test=test))


def _compiled(out: Transcript) -> Iterator[Clue]:
    lints = False  # only the first error of each lint has the note that names it
    for at, place in out.matches(".rs:", rf" *--> {_PLACE}$"):
        if error := re.match(_ERROR, out.line(at - 1)):
            code = error[1] or _lint_name(out, at)
            lints = lints or bool(code and not error[1])
            kind, tool = (
                ("lint-errors", "clippy") if lints and not error[1] else ("unknown", "cargo")
            )
            yield Clue(at, found(kind, tool, place, code=code, message=error[2]))


def _lint_name(out: Transcript, at: int) -> str:
    """A denied lint is an error like any other, but for the note that names it."""
    for line in out.lines[at + 1 : at + _MAX_NOTES]:
        if not line:
            break
        if line.lstrip().startswith("= ") and (name := re.search(_LINT, line)):
            return name[name.lastindex or 0]
    return ""
