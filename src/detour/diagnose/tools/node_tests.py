"""jest and vitest: a block for each failing test, or for each file that cannot be loaded."""

import os
import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.node_narrowing import BY_SCRIPT
from detour.diagnose.tools.node import missing, placed, with_missing_name
from detour.diagnose.transcript import Clue, Transcript

_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_JEST_FILE = rf" ?FAIL +(?:\S+ +)?({_SCRIPT})(?: \(.*\))?$"
_JEST_TEST = r"  ● (?!Console$)(.+)"
_VITEST = rf" FAIL +(?:\|\S+\| +)?({_SCRIPT}(?: > .+)?)(?: \[ .* \])?$"
_ENDS = ("  ● ", "FAIL ", " FAIL ", "PASS ", "Test Suites:", "⎯", " Test Files")
_MAX_BLOCK = 400
# A package manager's echo of a script that is only the runner, with its variables and options.
_SCRIPT_ECHO = (
    r"[>$] (?:[^&|;]*[ /])?(?:jest(?:\.js)?|vitest|(?:react-scripts|craco) test)(?: [^&|;>]*)?$"
)


def read(out: Transcript) -> Iterator[Clue]:
    echoes = [line for line in out.lines[:_MAX_BLOCK] if line.startswith(("> ", "$ "))]
    scripts = [line for line in echoes if not re.match(r"> (?:\S+@\S+ |(?:pre)?test\S*$)", line)]
    by_script = len(scripts) == 1 and re.match(_SCRIPT_ECHO, scripts[0])
    for clue in _blocks(out):
        origin = os.path.dirname(out.locate(clue.at, "_")) or BY_SCRIPT * bool(by_script)
        yield clue._replace(finding=clue.finding._replace(origin=origin))


def _blocks(out: Transcript) -> Iterator[Clue]:
    titles = dict(out.matches("  ● ", _JEST_TEST))
    files = dict(out.matches("FAIL ", _JEST_FILE)) if titles else {}
    path = ""
    for at in sorted(titles | files):
        if at in files:
            path = files[at][1].removeprefix("./")
        elif titles[at][1] == "Test suite failed to run":
            yield _block(out, at, "jest", path)
        else:
            yield _block(out, at, "jest", f"{path} > {titles[at][1]}" if path else "")
    if not titles:
        for at, match in list(out.matches(" FAIL ", _VITEST)):
            yield _block(out, at, "vitest", match[1])


def _block(out: Transcript, start: int, tool: str, test: str) -> Clue:
    below = range(start + 1, min(start + _MAX_BLOCK, len(out.lines)))
    # vitest lists the tests that failed alike together, above their one error.
    first = next((at for at in below if out.lines[at] and " FAIL " not in out.lines[at]), start)
    end = next((at for at in below if at > first and out.lines[at].startswith(_ENDS)), below.stop)
    out.claim(start, end)
    message = out.lines[first].strip()
    values = [line.strip() for line in out.lines[first : min(end, first + 6)]]
    message = "; ".join(
        [message, *(v for v in values if v.startswith(("Expected: ", "Received: ")))]
    )
    finding = missing(message) or Finding("unknown", tool, message)
    finding = finding._replace(test=test, tool="node" if finding.kind != "unknown" else tool)
    return Clue(start, with_missing_name(placed(out, first, finding, end)))
