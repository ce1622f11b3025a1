"""Python's tracebacks, also under unittest."""

import re
from collections.abc import Iterator

from detour.diagnose import status
from detour.diagnose.tools.exceptions import Frame, Raised, chain_clues, exception_clue
from detour.diagnose.transcript import Clue, Transcript, found, passes_on

TRACEBACK = "Traceback (most recent call last):"
LINKS = ("During handling of the above exception", "The above exception was the direct cause")
_FRAME = r' *File "(.+)", line (\d{1,9})'
_UNITTEST_HEADER = r"(?:ERROR|FAIL): (\S+) \(([\w.]+)\)"
_NO_MODULE = (
    r"(?P<interpreter>[^\s:]*(?:python|pypy)[\d.]*): (?:Error while finding module .*\(\w+: )?"
    r"No module named '?(?P<name>[\w.]+)(?:'\))?$"
)
_NO_PILLOW = r"[\w.]+: \(fields\.E210\) Cannot use ImageField because Pillow is not installed"
_BARE = r"(?:ModuleNotFound|Import|Name|Syntax|Indentation|Tab)Error: "
_MAX_MESSAGE_LINES = 30


def read(out: Transcript) -> Iterator[Clue]:
    done = 0
    for at in out.holding(TRACEBACK):
        if at >= done and (margin := _margin(out.lines[at])) is not None:
            chain, done = read_chain(out, at, margin)
            out.claim(at, done)
            if chain:
                yield from chain_clues(chain, "python", _unittest_id(out, at))
    for at, match in out.matches("No module named", _NO_MODULE):
        yield Clue(at, found("missing-dependency", "python", match, code="ModuleNotFoundError"))
    for at, match in out.matches("(fields.E210)", _NO_PILLOW):
        yield Clue(at, found("missing-dependency", "python", match, name="PIL"))
    # A syntax error has no header, and `tail` cuts it from any other traceback.
    for at, _ in out.matches("Error: ", _BARE):
        frames = _frames_above(out, at)
        clue = exception_clue(Raised(at, out.lines[at], frames), "python")
        if not _continues_message(out, at) and (frames or clue.finding.kind != "unknown"):
            yield clue
    last = out.text.rstrip().count("\n")
    if last in out.holding("Error: ") and _ends_a_cut_traceback(out, last):
        yield exception_clue(Raised(last, out.lines[last], _frames_above(out, last)), "python")


def _ends_a_cut_traceback(out: Transcript, at: int) -> bool:
    line = out.lines[at]
    if not re.match(r"[\w.]+Error: ", line) or re.match(_BARE, line):
        return False
    is_python = any(command.program.startswith("python") for command in out.commands)
    return is_python and at > 0 and all(each.startswith("  ") for each in out.lines[:at])


def _margin(header: str) -> str | None:
    """What precedes each line: nothing, an exception group's bars, or a crashed pytest's mark."""
    margin = header.removesuffix(TRACEBACK)
    return margin if margin == "" or margin.strip() in ("|", "INTERNALERROR>") else None


def read_chain(out: Transcript, start: int, margin: str = "") -> tuple[list[Raised], int]:
    """The chained exceptions of the traceback at `start`, and the line after them."""
    chain: list[Raised] = []
    frames: list[Frame] = []
    frame_line = re.compile(_FRAME).match
    at = start + 1
    while at < len(out.lines):
        line = "" if out.lines[at] == margin.rstrip() else out.lines[at].removeprefix(margin)
        if frame := frame_line(line):
            source = out.line(at + 1).removeprefix(margin)
            frames.append(
                Frame(frame[1], int(frame[2]), source.strip() * source.startswith("    "))
            )
        elif line and not line.startswith(" ") and line != TRACEBACK:
            link = _link_after(out, at, margin)
            if line.endswith(":"):  # the message starts with a line break
                line = f"{line} {out.line(at + 1).removeprefix(margin).strip()}".rstrip()
            chain.append(Raised(at, line, frames, out.line(link) if link else ""))
            if not link:
                return chain, _message_end(out, at)
            at, frames = link, []
        at += 1
    return chain, at


def _link_after(out: Transcript, at: int, margin: str) -> int:
    for below in range(at + 1, at + _MAX_MESSAGE_LINES):
        line = out.line(below).removeprefix(margin)
        if line.startswith(LINKS):
            return below
        if line == TRACEBACK:
            break
    return 0


def _message_end(out: Transcript, at: int) -> int:
    """A message may quote any tool. It runs to unittest's next rule, or to the end."""
    if passes_on(out.lines[at]) and not out.lines[at].startswith("AssertionError"):
        return at + 1
    for below in range(at + 1, at + _MAX_MESSAGE_LINES):
        if out.line(below) in ("=" * 70, "-" * 70, TRACEBACK):
            return below
    programs = [each.program for each in out.commands if not status.only_shows(each)]
    alone = len(programs) == 1 and programs[0].startswith("python")
    return len(out.lines) if alone and len(out.lines) - at < _MAX_MESSAGE_LINES else at + 1


def _unittest_id(out: Transcript, at: int) -> str:
    for above in range(at - 2, at - 5, -1):
        if out.line(above).startswith(("ERROR: ", "FAIL: ")):
            if not (header := re.match(_UNITTEST_HEADER, out.lines[above])):
                break
            name, owner = header.groups()
            if "_FailedTest" in owner:
                return name
            whole = owner.endswith(f".{name}") or name.startswith(("setUp", "tearDown"))
            return owner if whole else f"{owner}.{name}"
    return ""


def _frames_above(out: Transcript, at: int) -> list[Frame]:
    for above in range(at - 1, at - 5, -1):
        if frame := re.match(_FRAME, out.line(above)):
            return [Frame(frame[1], int(frame[2]), out.line(above + 1).strip() * (above + 1 < at))]
    return []


def _continues_message(out: Transcript, at: int) -> bool:
    above = (out.line(line) for line in range(at - 3, at))
    return any("Error: " in line and not line.startswith(" ") for line in above)
