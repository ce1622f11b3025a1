"""Biome's diagnostics: a ruled heading with a place and a category, and the message below it."""

import re
from collections.abc import Iterator

from detour.diagnose.transcript import PATH, Clue, Transcript, found

_HEADING = (
    rf"(?P<path>{PATH})(?::(?P<line>\d+):(?P<column>\d+))? "
    r"(?P<code>(?:lint|assist|suppressions)/\S+|format|organizeImports|parse) +(?:FIXABLE +)?━"
)
_MESSAGE = r"  (?P<level>[\xd7✖!⚠i\u2139]) (?P<message>.+)"
_ERRORS, _HINTS = "\xd7✖", "i\u2139"
_NOT_SHOWN = r"Diagnostics not shown: [1-9]"
_MAX_BLOCK = 200


def read(out: Transcript) -> Iterator[Clue]:
    blocks = [
        (at, heading, said)
        for at, heading in out.matches(" ━", _HEADING)
        if (said := re.match(_MESSAGE, out.line(at + 2))) and said["level"] not in _HINTS
    ]
    # Warnings alone fail a run only if it was told so, and then it says that they did.
    if not any(said["level"] in _ERRORS for _, _, said in blocks) and not out.first(
        " were emitted while ", r"  \S Some (?:errors|warnings) "
    ):
        return
    ends = [at for at, _, _ in blocks[1:]] + [len(out.lines)]
    for (at, heading, said), end in zip(blocks, ends, strict=False):
        below = out.lines[at : min(end, at + _MAX_BLOCK)]
        is_layout = heading["code"] in ("format", "organizeImports")
        is_syntax = heading["code"] == "parse" or "parsing errors" in said["message"]
        fixable = not is_syntax and (is_layout or any(" Safe fix: " in line for line in below))
        kind = "unknown" if is_syntax else "lint-errors"
        yield Clue(at, found(kind, "biome", heading, message=said["message"], fixable=fixable))
    for at, match in out.matches("not shown: ", _NOT_SHOWN) if blocks else ():
        yield Clue(at, found("lint-errors", "biome", match))
