"""pyright and basedpyright."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = rf"  (?P<path>{PATH}\.pyi?):(?P<line>\d+):(?P<column>\d+) - error: (?P<message>.+)"
_RULE = r" \((report\w+)\)$"
_SPECIFIC = {
    "reportUndefinedVariable": "missing-import",
    "reportMissingImports": "missing-dependency",
    "reportMissingModuleSource": "missing-dependency",
}
_MAX_DETAIL_LINES = 20


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(" - error: ", _ERROR):
        code = _rule(out, at)
        message = match["message"].removesuffix(f" ({code})")
        yield pyright_clue(at, found("type-errors", "pyright", match, code=code, message=message))


def pyright_clue(at: int, finding: Finding) -> Clue:
    if finding.code in _SPECIFIC and (name := re.search(r'"([\w.]+)"', finding.message)):
        finding = finding._replace(kind=_SPECIFIC[finding.code], name=name[1])
    return Clue(at, finding, "type-errors")


def _rule(out: Transcript, at: int) -> str:
    """The rule's name ends the last of a message's indented lines."""
    for below in range(at, at + _MAX_DETAIL_LINES):
        if rule := re.search(_RULE, out.line(below)[-60:]):
            return rule[1]
        if not out.line(below + 1)[:4].isspace():
            break
    return ""
