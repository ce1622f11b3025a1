"""Node's uncaught errors, and the packages that a runtime, test runner or bundler cannot find."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import Clue, Transcript, found, passes_on

_SPECIFIER = r"""['"](?P<name>[^'"]+)['"]"""
_NOT_FOUND = (
    r"(?:(?:\w*Error(?: \[\w+\])?|Module not found(?:: Error)?|✘ \[ERROR\]|\[error\]|error):? )?"
    r"(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve|Could not resolve:?)"
    rf" {_SPECIFIER}(?: (?:imported )?from ['\"]?(?P<path>[^'\"]+))?"
)
_NOT_LOADED = r"Error: Failed to load url (?P<name>\S+) \(resolved id: \S+\) in (?P<path>.+)\. Does"
# Plug'n'Play. Where a package lacks a dependency of its own, the project is not the one to add it.
_UNDECLARED = r"(?:Error: )?Your application tried to access (?P<name>[^\s,]+), but it isn't decl"
_NOT_INSTALLED = (
    r"(?:(?:Usage |Internal )?Error: )?(?:Required package missing from disk"
    r"|The project in .+ doesn't seem to have been installed"
    r"|Couldn't find .+ - running an install might help)"
)
_UNCAUGHT = r"(?:Uncaught )?(?P<code>\w*Error)(?: \[\w+\])?(?::|$)"
_FRAME = r"\s+(?:at|\u276f) (?:.*? \(|\S+ )?(?:file://)?([^\s():][^():]*):(\d{1,9}):\d+\)?(?: \{)?$"
_UNDEFINED = r"ReferenceError: ([\w$]+) is not defined$"
# What a browser, CommonJS or another runtime would have given, with no import.
_OF_A_RUNTIME = (
    *("window", "document", "navigator", "self", "location", "localStorage", "sessionStorage"),
    *("require", "module", "exports", "__dirname", "__filename", "process", "Bun", "Deno"),
)
_SPEAKERS = ("Error", "Module not", "✘", "[error]", "error: ")
_MAX_MESSAGE_LINES = 12
_MAX_STACK = 60


def read(out: Transcript) -> Iterator[Clue]:
    is_tap = "TAP version " in out.text  # `node --test` turns a test's own output into comments
    for cue in ("running an install", "missing from disk"):
        for at, match in out.matches(cue, _NOT_INSTALLED):
            out.claim(at, at + 1)
            yield Clue(at, found("missing-dependency", "node", match, code="not-installed"))
    for cue in ("Cannot find ", " resolve", "Failed to load url", " tried to access "):
        for at in out.holding(cue):
            line = out.lines[at].removeprefix("# " if is_tap else "")
            if line.startswith(_SPEAKERS) and (finding := missing(line)):
                out.claim(at, at + 1)
                if finding.name.startswith("/") and "  requireStack: []" in out.lines[at : at + 12]:
                    finding = finding._replace(kind="wrong-directory")  # the script itself
                yield Clue(at, placed(out, at, finding))
    if "\n    at " in out.text:
        yield from _uncaught(out)


def _uncaught(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches("Error", _UNCAUGHT):
        below = enumerate(out.lines[at + 1 : at + _MAX_MESSAGE_LINES], at + 1)
        if stack := next((each for each, line in below if line.startswith("    at ")), 0):
            if not passes_on(match.string):
                out.claim(at + 1, stack)  # its message may quote any tool
            yield Clue(at, placed(out, at, found("unknown", "node", match)))


def missing(line: str) -> Finding | None:
    """The finding for a line that says a module cannot be found."""
    match = re.match(_NOT_FOUND, line) or re.match(_NOT_LOADED, line) or re.match(_UNDECLARED, line)
    if not match:
        return None
    kind = "missing-dependency" if is_package(match["name"]) else "unknown"
    return found(kind, "node", match)


def with_missing_name(finding: Finding) -> Finding:
    """A test runner strips types unchecked, so there a missing import shows only as it runs."""
    match = re.match(_UNDEFINED, finding.message)
    if not match or match[1] in _OF_A_RUNTIME or not re.search(r"\.[cm]?tsx?$", finding.path):
        return finding
    return finding._replace(kind="missing-import", name=match[1])


def is_package(specifier: str) -> bool:
    """Not a path, nor one of the aliases that bundlers map to the project's own files."""
    return (
        not specifier.startswith((".", "/", "@/", "~", "#", "$", "src/")) and ":" not in specifier
    )


def placed(out: Transcript, at: int, finding: Finding, end: int | None = None) -> Finding:
    """`finding` at the first frame below it that is the project's own code."""
    frame = re.compile(_FRAME).match
    for line in out.lines[at + 1 : min(end or len(out.lines), at + _MAX_STACK)]:
        place = frame(line)
        if not place or "node_modules/" in place[1] or "/.pnp." in place[1]:
            continue
        if place[1].endswith(finding.path) or finding.path.endswith(place[1]):
            return finding._replace(path=finding.path or place[1], line=int(place[2]))
    return finding if finding.path else finding._replace(path=_importer(out, at))


def _importer(out: Transcript, at: int) -> str:
    if out.line(at + 3).startswith("Required by: /") and not out.line(at + 3).endswith("/"):
        return out.line(at + 3).removeprefix("Required by: ")
    stack = at + (5 if out.line(at + 2).startswith("Required package: ") else 1)
    is_named = out.line(stack) == "Require stack:" and "." in out.line(stack + 1)
    return out.line(stack + 1).removeprefix("- ") if is_named else ""
