"""How far each tool got, by its own closing lines, and whether all that it reported was read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from detour.core import tools
from detour.core.model import Finding, Reach
from detour.diagnose.transcript import Transcript

_COUNT = r"\d{1,9}"
# A checker's closing line, with the number of findings that it printed.
_CHECKERS = (
    ("ruff", "Found ", rf"Found ({_COUNT}) errors?\.$"),
    ("ruff", "Found ", rf"Found \d+ errors? \(\d+ fixed, ({_COUNT}) remaining\)\.$"),
    ("ruff", "All checks passed!", r"All checks passed!()$"),
    ("ruff-format", " reformatted", rf"({_COUNT}) files? would be reformatted(?!.*\.$)"),
    ("ruff-format", " already formatted", r"\d+ files? already formatted()$"),
    ("black", " reformatted", rf"({_COUNT}) files? would be reformatted.*\.$"),
    ("black", " left unchanged.", r"\d+ files? would be left unchanged\.()$"),
    ("mypy", "Found ", rf"Found ({_COUNT}) errors? in \d+ files? \("),
    ("mypy", "Success: ", r"Success: no issues found()"),
    ("pyright", " warning", rf"({_COUNT}) errors?, \d+ warnings?, \d+ (?:information|note)"),
    ("eslint", " problem", rf"✖ \d+ problems? \(({_COUNT}) errors?"),
    ("tsc", "Found ", rf"Found ({_COUNT}) errors? in (?!\d+ files? \()"),
)
# A test runner's closing line, with a list such as "1 failed, 3 passed".
_RUNNERS = (
    ("pytest", " in ", r"(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+) in \d[\d.]*s"),
    ("node", "Tests:", r"Tests: +(.*\d total)$"),  # jest
    ("node", " Tests ", r" +Tests +(.*) \(\d+\)$"),  # vitest
    ("cargo", "test result: ", r"test result: \w+\. (.*)"),
)
_OUTCOME = rf"({_COUNT}) (failed|errors?|x?passed|xfailed)\b"
# A tool says here that it left something out.
_STOPS = (
    ("mypy", "errors prevented further checking", ""),
    ("tsc", "error TS1", r".*error TS1\d{3}\b"),  # syntax, which comes before types
    ("node", "Test Suites:", r"Test Suites:.* of \d+ total"),
    ("go", "too many errors", ""),
    ("go", " not used", r".*: \".+\" imported "),  # no package that imports this one was compiled
    ("go", " failed]", r"FAIL\s"),
    ("go", "panic: ", r"panic: "),
)


def reach_of(out: Transcript, read: Sequence[Finding], is_complete: bool) -> dict[str, Reach]:
    """`is_complete`: no finding was dropped on the way from the output to the diagnosis."""
    extents, announced = Counter[str](), Counter[str]()
    for tool, extent, problems in _closing_lines(out):
        extents[tool] += extent
        announced[tool] += problems
    counts = Counter(map(tools.speaker, read))
    stopped = set(_stopped(out))
    reach = {}
    for tool in {*extents, *counts}:
        has_ended = counts[tool] >= announced[tool] if tool in extents else _ran_alone(out, tool)
        reach[tool] = Reach(extents[tool], has_ended and is_complete and tool not in stopped)
    return reach


def _closing_lines(out: Transcript) -> Iterator[tuple[str, int, int]]:
    """For each: the tool, what it adds to the tool's extent, and how many findings it counts."""
    for tool, cue, pattern in _CHECKERS:
        yield from ((tool, 1, int(match[1] or 0)) for _, match in out.matches(cue, pattern))
    for tool, cue, pattern in _RUNNERS:
        for _, match in out.matches(cue, pattern):
            if outcomes := re.findall(_OUTCOME, match[1]):
                failed = sum(int(n) for n, word in outcomes if word.startswith(("failed", "error")))
                yield tool, sum(int(n) for n, _ in outcomes), failed
    # With `-f`, unittest says nothing of stopping: it just ran fewer tests.
    for at, match in out.matches("Ran ", rf"Ran ({_COUNT}) tests? in \d"):
        verdict = out.line(at + 2)
        if verdict.startswith(("OK", "FAILED")):
            counts = re.findall(rf"(?:\(|, )(?:failures|errors)=({_COUNT})", verdict)
            yield "python", int(match[1]), sum(map(int, counts))
    if "while loading conftest" in out.text:  # a run of its own, which ends with no closing line
        yield "pytest", 1, 0


def _stopped(out: Transcript) -> Iterator[str]:
    yield from (tool for tool, cue, pattern in _STOPS if out.first(cue, pattern))
    if out.cut_short:
        yield "pytest"
    if "failfast" in out.failure.command:
        yield "go"
    for _, match in out.matches(" Test Files ", rf" *Test Files +(.*) \(({_COUNT})\)$"):
        if sum(map(int, re.findall(_COUNT, match[1]))) < int(match[2]):
            yield "node"


def _ran_alone(out: Transcript, tool: str) -> bool:
    """With no closing line: the tool is the whole command, so nothing cut or repeated it."""
    line = [command for command in out.commands if command.program != "cd"]
    row = tools.tool(tool)  # only its closing line shows how far one that stops early got
    is_alone = len(line) == 1 and line[0].program in (tool, *row.programs)
    return is_alone and not row.stops_early and "[...]" not in out.lines
