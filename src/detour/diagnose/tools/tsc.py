"""The TypeScript compiler, plain and with `--pretty`."""

import re
from collections.abc import Iterator

from detour.diagnose.tools.node import is_package
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = (
    rf"(?P<path>{PATH}\.\w+)[(:](?P<line>\d+)[,:](?P<column>\d+)(?:\):| -) error"
    r" (?P<code>TS\d+): (?P<message>.+)"
)
_NO_MODULE = r"(?:Cannot find|Could not find a declaration file for) module '([^']+)'"


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(" error TS", _ERROR):
        finding = found("type-errors", "tsc", match)
        module = re.match(_NO_MODULE, finding.message)
        if module and is_package(module[1]):
            finding = finding._replace(kind="missing-dependency", tool="node", name=module[1])
        if finding.path.endswith(".json"):  # its configuration, not the code
            yield Clue(at, finding._replace(kind="unknown"))
        else:
            yield Clue(at, finding, "type-errors")
