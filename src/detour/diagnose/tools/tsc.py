"""The TypeScript compiler, old and native, plain and with `--pretty`."""

import re
from collections.abc import Iterator

from detour.diagnose.tools.node import is_package
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = (
    rf"(?P<path>{PATH}\.\w+)[(:](?P<line>\d+)[,:](?P<column>\d+)(?:\):| -) error"
    r" (?P<code>TS\d+): (?P<message>.+)"
)
_NO_MODULE = r"(?:Cannot find|Could not find a declaration file for) module '([^']+)'"
# By code, since `--locale` translates the words. Others of these words want a package or a `this.`.
NO_NAME = ("TS2304", "TS2552", "TS2503", "TS2833", "TS2582", "TS2593", "TS18004")
UNUSED = ("TS6133", "TS6192", "TS6196")
NEEDS_TYPE, NEEDS_ENDING = ("TS1484", "TS1205"), "TS2835"  # on an import, or on a re-export


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(" error TS", _ERROR):
        finding = found("type-errors", "tsc", match)
        module = re.match(_NO_MODULE, finding.message)
        if module and is_package(module[1]):
            finding = finding._replace(kind="missing-dependency", tool="node", name=module[1])
        elif finding.code in NO_NAME and (name := quoted_name(finding.message)):
            finding = finding._replace(kind="missing-import", name=name)
        elif finding.code in (*UNUSED, *NEEDS_TYPE, NEEDS_ENDING):
            finding = finding._replace(kind="lint-errors")
        if finding.path.endswith(".json"):  # its configuration, not the code
            yield Clue(at, finding._replace(kind="unknown"))
        else:
            yield Clue(at, finding, "type-errors")


def quoted_name(message: str) -> str:
    """The first name that a compiler's or a linter's message quotes."""
    quoted = re.search(r"""['"`“]([\w$]+)['"`”]""", message)
    return quoted[1] if quoted else ""
