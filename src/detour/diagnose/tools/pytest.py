"""pytest's report in every traceback style: a section per failure, then a summary line for each."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from detour.core.model import Finding
from detour.diagnose.tools.exceptions import Frame, Raised, chain_clues, exception_clue
from detour.diagnose.tools.python import LINKS, TRACEBACK, read_chain
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_HEADER = r"_+ (?!_ )(?:ERROR (?:collecting|at \w+ of) )?(.+) _++$"
_SUMMARY = r"(?:FAILED|ERROR) ([^\s:][^:]*?\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?|[\w/-]+)(?: - (.*))?$"
_VERBOSE = r"(?:\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (\S+::.+)|(\S+::.+?) (?:FAILED|ERROR)\b)"
_LOCATION = r"([^\s>:][^:]*):(\d{1,9}):(?: in \S+| [\w.]+)?$"
_LAST_PLACE = r"[^\s>:][^:]*\.py:\d{1,9}: ([A-Z]\w*(?:Error|Exception)|Failed)$"
_ONE_LINE = rf"({PATH}\.py):(\d{{1,9}}): ((?:[\w.]+(?:Error|Exception)|Failed): .*|assert .*)"
_FIXTURE = r"fixture '(.+)' not found$"
_REQUEST = r"file (.+), line (\d{1,9})"
_OPTIONS = (
    r"(?:[^\s:]*py\.?test|__main__\.py|python\S* -m pytest): error: unrecognized arguments: (.+)"
)
_PLUGIN = r"ERROR: Error importing plugin .*: No module named '(?P<name>[\w.]+)'"
_SETTING = (
    r"(?:ERROR|INTERNALERROR> pytest\.PytestConfigWarning): Unknown config option: (?P<name>\w+)"
)
_STOPPED = r"!+ (?:Interrupted|stopping after|xdist\.dsession\.Interrupted)"
_NO_FAILURES = ("PASSES", "XPASSES", "XFAILURES")
_CONFTEST = r"\w+ while loading conftest '(.+)'\.$"


class _Section(NamedTuple):
    title: str
    start: int
    end: int
    failed: bool = True


class _Outcome(NamedTuple):
    at: int
    test: str
    message: str


def read(out: Transcript) -> Iterator[Clue]:
    out.cut_short |= bool(out.first("!!! ", _STOPPED) or out.first("loading conftest", _CONFTEST))
    python = out.first(" -- /", r"platform .* -- (/.+)$")
    for clue in [*_failures(out), *_absent_plugins(out)]:
        if python:
            clue = clue._replace(finding=clue.finding._replace(interpreter=python[1]))
        yield clue


def _failures(out: Transcript) -> Iterator[Clue]:
    sections = _sections(out)
    for section in sections:
        out.claim(section.start, section.end)
    sections = [section for section in sections if section.failed]
    waiting: dict[str, deque[_Outcome]] = defaultdict(deque)
    titles = {section.title for section in sections}
    outcomes = _outcomes(out)
    # A section without its header is the last of those whose header is out of sight.
    unseen = [each for each in outcomes if "" in titles and _title(each.test) not in titles]
    headless = max(unseen, key=lambda each: (not _is_setup_error(out, each), each.at), default=None)
    for outcome in outcomes:
        waiting["" if outcome is headless else _title(outcome.test)].append(outcome)
    for section in sections:
        queue = waiting.get(section.title)
        listed = queue.popleft() if queue else None
        clues = list(_section_clues(out, section, listed.test if listed else ""))
        if listed and clues and listed.message.startswith(f"{clues[0].finding.message}: "):
            told = _summary_clue(listed)  # it has more than the exception's name
            path, line = clues[0].finding.path, clues[0].finding.line
            clues[0] = told._replace(finding=told.finding._replace(path=path, line=line))
        yield from clues or ([_summary_clue(_uncut(out, section, listed))] if listed else [])
    rest = sorted(outcome for queue in waiting.values() for outcome in queue)
    yield from _without_sections(out, rest)


def _sections(out: Transcript) -> list[_Section]:
    starts = {at: match[1] for at, match in out.matches("_ ", _HEADER)}
    starts |= {at: match[1] for at, match in out.matches("loading conftest", _CONFTEST)}
    banners = out.matches("= ", r"=+ .* =+$")
    rules = [at for at, match in banners if match.string not in out.failure.command]  # not echoed
    rules += [at for at, _ in out.matches(" in ", r"\d+ (?:failed|passed|error).* in \d")]
    edges = sorted({*starts, *rules, len(out.lines)})
    # `tail` may have cut the first section's header.
    first = _after_other_tracebacks(out, edges[0])
    if first < edges[0] and _has_error(out, _Section("", first, edges[0])):
        starts[first], edges = "", [first, *edges]
    sections, failed = [], True
    for start, end in pairwise(edges):
        if start in starts:
            sections.append(_Section(starts[start], start, end, failed))
        else:
            failed = out.lines[start].strip("= ") not in _NO_FAILURES
    return [_trimmed(out, section) for section in sections if rules or _has_error(out, section)]


def _after_other_tracebacks(out: Transcript, end: int) -> int:
    """Where pytest's own lines can start: an earlier command of the line may have crashed."""
    error = next((at for at in range(end) if _is_error(out.lines[at])), 0)
    crashes = [at for at in range(error) if out.lines[at] == TRACEBACK]
    return min(read_chain(out, crashes[-1])[0][-1].at + 1, error) if crashes else 0


def _has_error(out: Transcript, section: _Section) -> bool:
    lines = out.lines[section.start : section.end]
    return any((line != "E" and _is_error(line)) or re.match(_LAST_PLACE, line) for line in lines)


def _trimmed(out: Transcript, section: _Section) -> _Section:
    """A conftest's failure ends the run with no closing rule; what follows is another tool's."""
    if "loading conftest" not in out.lines[section.start]:
        return section
    errors = [at for at in range(section.start, section.end) if out.lines[at].startswith("E ")]
    return section._replace(end=errors[-1] + 1) if errors else section


def _outcomes(out: Transcript) -> list[_Outcome]:
    summary = [
        _Outcome(at, match[1], match[2] or "")
        for cue in ("FAILED ", "ERROR ")
        for at, match in out.matches(cue, _SUMMARY)
        if "::" in match[1] or ".py" in match[1] or "short test summary" in out.line(at - 1)
    ]
    return summary or [
        _Outcome(at, match[1] or match[2], "")
        for cue in (" FAILED", " ERROR")
        for at, match in out.matches(cue, _VERBOSE)
    ]


def _is_setup_error(out: Transcript, outcome: _Outcome) -> bool:
    return out.lines[outcome.at].startswith("ERROR")


def _title(test: str) -> str:
    """The header that pytest gives to the section of a test id."""
    name, bracket, parameters = (test.partition("::")[2] or test).partition("[")
    return name.replace("::", ".") + bracket + parameters


def _section_clues(out: Transcript, section: _Section, test: str) -> Iterator[Clue]:
    captured = (
        at
        for at in range(section.start, section.end)
        if out.lines[at].startswith("-") and "- Captured " in out.lines[at]
    )
    end = next(captured, section.end)
    chain = _exceptions(out, section.start, end)
    test = test or _guessed_id(section.title, chain)
    if chain and (fixture := re.match(_FIXTURE, chain[-1].text)):
        yield _missing_fixture(chain[-1], fixture[1], test)
    elif chain:
        yield from chain_clues(chain, "pytest", test)
    # An application under test logs what it catches, so this may be the reason for a wrong answer.
    for at in range(end, section.end):
        if chain and out.lines[at] == TRACEBACK and (logged := read_chain(out, at)[0]):
            clue = exception_clue(logged[-1], "pytest", test)
            if clue.finding.kind != "unknown":
                yield clue._replace(headline="unknown")


def _exceptions(out: Transcript, start: int, end: int) -> list[Raised]:
    chain: list[Raised] = []
    frames: list[Frame] = []
    location, request = re.compile(_LOCATION).match, re.compile(_REQUEST).match
    source = ""
    for at in range(start, end):
        line = out.lines[at]
        if line == TRACEBACK and not chain:  # --tb=native
            return read_chain(out, at)[0]
        if _is_error(line) and not _is_error(out.line(at - 1)):
            chain.append(_raised(out, at, frames))
        elif line.startswith(LINKS) and chain:
            chain[-1], frames = chain[-1]._replace(link=line), []
        elif line.startswith("> "):
            source = line[1:].strip()
        elif place := location(line) or request(line):
            # The short style prints the source after the place, and the long style before it.
            shown = out.line(at + 1).strip() if ": in " in line else source
            frames.append(Frame(place[1], int(place[2]), shown))
            if not chain and (cut := re.match(_LAST_PLACE, line)):  # `tail` has left only this
                chain.append(Raised(at, cut[1], frames))
    return chain


def _is_error(line: str) -> bool:
    """Not the line of progress that one error at set-up prints, which also starts so."""
    return (line.startswith("E  ") and not line.endswith("%]")) or line == "E"


def _raised(out: Transcript, at: int, frames: list[Frame]) -> Raised:
    """`frames` is shared, because the long style names the innermost place after the error."""
    text = out.lines[at][1:].strip()
    if place := re.match(r'File "(.+)", line (\d{1,9})$', text):  # a syntax error
        while _is_error(out.line(at + 1)):
            at += 1
        return Raised(at, out.lines[at][1:].strip(), [Frame(place[1], int(place[2]))])
    if text.endswith(":") and _is_error(out.line(at + 1)):
        text = f"{text} {out.lines[at + 1][1:].strip()}"
    return Raised(at, text, frames)


def _guessed_id(title: str, chain: list[Raised]) -> str:
    if title.endswith(".py") or not title:
        return title
    name, bracket, parameters = title.partition("[")
    path = chain[-1].frames[0].path if chain and chain[-1].frames else ""
    return f"{path}::{name.replace('.', '::')}{bracket}{parameters}" if path else title


def _missing_fixture(raised: Raised, name: str, test: str) -> Clue:
    path, line, _ = raised.frames[-1] if raised.frames else Frame("", 0)
    finding = Finding("missing-fixture", "pytest", raised.text, path, line, name=name, test=test)
    return Clue(raised.at, finding)


def _without_sections(out: Transcript, outcomes: list[_Outcome]) -> Iterator[Clue]:
    """`--tb=line` prints one line per failure in the summary's order; `--tb=no` prints none."""
    lines = list(out.matches(".py:", _ONE_LINE)) if "= FAILURES =" in out.text else []
    failed = [each for each in outcomes if not _is_setup_error(out, each)]
    paired = failed if len(failed) == len(lines) else []
    tests = [each.test for each in paired] or [""] * len(lines)
    for (at, match), test in zip(lines, tests, strict=True):
        out.claim(at, at + 1)
        yield exception_clue(Raised(at, match[3], [Frame(match[1], int(match[2]))]), "pytest", test)
    yield from map(_summary_clue, sorted(set(outcomes) - set(paired)))


def _uncut(out: Transcript, section: _Section, outcome: _Outcome) -> _Outcome:
    """The summary cuts a message to the screen's width; a section with no traceback has it all."""
    start = outcome.message.removesuffix("...").removeprefix("Failed: ")
    first = next(filter(None, out.lines[section.start + 1 : section.end]), "")
    return outcome._replace(message=first) if first.startswith(start) else outcome


def _summary_clue(outcome: _Outcome) -> Clue:
    clue = exception_clue(Raised(outcome.at, outcome.message), "pytest", outcome.test)
    message = outcome.message or outcome.test
    return clue._replace(finding=clue.finding._replace(message=message))


def _absent_plugins(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches("Error importing plugin", _PLUGIN):
        yield Clue(at, found("missing-dependency", "pytest", match, code="ModuleNotFoundError"))
    for at, match in out.matches("Unknown config option", _SETTING):
        yield Clue(
            at, found("missing-dependency", "pytest", match, code="pytest-option"), "unknown"
        )
    for at, match in out.matches("unrecognized arguments", _OPTIONS):
        for option in dict.fromkeys(re.findall(r"(?<!\S)(--[\w-]+|-[a-zA-Z])", match[1])):
            finding = found(
                "missing-dependency", "pytest", match, code="pytest-option", name=option
            )
            # A misspelt option reads the same, so only a well-known plug-in's decides the kind.
            known = option.startswith(("--cov", "-n", "--numprocesses", "--timeout", "--asyncio"))
            yield Clue(at, finding, "" if known else "unknown")
