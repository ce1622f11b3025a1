"""Bun's test runner, which prints a test's error first and its name after that."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.tools.node import missing, placed, with_missing_name
from detour.diagnose.transcript import Clue, Transcript

_TIME = r"(?: \[[\d.]+m?s\])"
_FILE = r"(?:::group::)?(\S.*\.[cm]?[jt]sx?):$"
_ERROR = r"(?:error|\w*Error): (.+)"
_VALUES = ("Expected", "Received")
_ENDS_A_TEST = ("(pass) ", "(fail) ", "(skip) ", "(todo) ", "✓ ", "✗ ", "-----")
_MAX_BLOCK = 400


def read(out: Transcript) -> Iterator[Clue]:
    failed = dict(out.matches("(fail) ", rf"\(fail\) (.+?){_TIME}?$"))
    if out.first(" pass", r" *\d+ pass$"):  # at a terminal, in a mark that other tools use too
        failed |= out.matches("✗ ", rf"✗ (.+?){_TIME}?$")
    files = dict(out.matches(":", _FILE)) if failed else {}
    file, has_named_one = "", False
    for at in sorted(files | failed):
        if at in files:
            file = files[at][1]
        elif out.line(at - 1).endswith(" failed:") and has_named_one:
            break  # a long run lists them all again
        else:
            has_named_one = True
            yield _test(out, at, file, failed[at][1])
    for at, match in out.matches("error: Cannot find ", r"error: (Cannot find .+)"):
        if finding := missing(match[1]):
            out.claim(at, at + 1)
            yield Clue(at, finding)


def _test(out: Transcript, end: int, file: str, title: str) -> Clue:
    above = range(end - 1, max(end - _MAX_BLOCK, -1), -1)
    edges = (
        at
        for at in above
        if out.lines[at].startswith(_ENDS_A_TEST) or re.match(_FILE, out.lines[at])
    )
    start = next(edges, above.stop) + 1
    out.claim(start, end + 1)
    errors = [at for at in range(start, end) if re.match(_ERROR, out.lines[at])]
    # What the test logged comes first, and may look like an error. The real one follows a caret.
    at = next((at for at in errors if out.line(at - 1).strip() == "^"), [start - 1, *errors][-1])
    said = [out.lines[at].removeprefix("error: ")] if errors else []
    said += [line for line in out.lines[at + 1 : end] if line.startswith(_VALUES)][:2]
    if out.line(end + 1).startswith("  ^ "):
        said = [out.lines[end + 1][4:]]
    finding = placed(out, at, Finding("unknown", "bun-test", "; ".join(said)), end)
    finding = with_missing_name(finding)
    test = f"{file or finding.path} > {title}".removeprefix(" > ")
    return Clue(end, finding._replace(test=test, message=finding.message or test))
