"""mypy, also with `--pretty`, which wraps its messages."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = (
    rf"(?P<path>{PATH}\.pyi?):(?P<line>\d+)(?::(?P<column>\d+))?(?::\d+:\d+)?: error:"
    r"(?P<message>.*)"
)
_CODE = r"\[([a-z]+(?:-[a-z]+)*)\]$"
_NO_MODULE = ("Cannot find implementation", "Library stubs not installed", "Skipping analyzing")
_MAX_WRAPPED_LINES = 8


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(": error:", _ERROR):
        message = _unwrapped(out, at, match["message"].strip())
        code = re.search(_CODE, message[-60:])
        message = message.removesuffix(code[0]).rstrip() if code else message
        finding = found("type-errors", "mypy", match, message=message, code=code[1] if code else "")
        yield mypy_clue(at, finding, " ".join(out.lines[at + 1 : at + 5]).partition(": error:")[0])


def mypy_clue(at: int, finding: Finding, notes: str) -> Clue:
    if finding.code == "syntax":
        return Clue(at, finding._replace(kind="unknown"))
    return Clue(at, _specific(finding, notes), "type-errors")


def _unwrapped(out: Transcript, at: int, message: str) -> str:
    """The whole message, which ends with its code; the source excerpt below it is indented."""
    parts = [message]
    for below in range(at + 1, at + _MAX_WRAPPED_LINES):
        line = out.line(below)
        if re.search(_CODE, parts[-1][-60:]):
            return " ".join(parts).strip()
        if not line or line.startswith("    ") or ": error:" in line or ": note:" in line:
            break
        parts.append(line.strip())
    return message


def _specific(finding: Finding, notes: str) -> Finding:
    message = finding.message
    if name := re.match(r'Name "(\w+)" is not defined', message):
        return finding._replace(kind="missing-import", name=name[1])
    if message.startswith(_NO_MODULE) and (module := re.search(r'"([\w.]+)"', message)):
        stubs = re.search(r'Hint: "\S+ -m pip install ([\w.-]+)"', notes)
        origin = stubs[1] if stubs else ""
        return finding._replace(kind="missing-dependency", name=module[1], origin=origin)
    return finding
