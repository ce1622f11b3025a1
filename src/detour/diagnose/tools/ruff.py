"""ruff check and ruff format, and the linters with its concise layout: flake8, pyflakes, pylint."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_PLACE = rf"(?P<path>{PATH}\.(?:pyi?|ipynb|toml|md))(?::cell \d+)?:(?P<line>\d+):(?P<column>\d+)"
_DASHED_PLACE = _PLACE.replace(PATH, f"-{{0,2}}{PATH}")
_CODE = r"[A-Z]+\d{3,4}|(?:[a-z]+(?:-[a-z0-9]+)+|unformatted|SyntaxError)(?=:)"
_RULE = rf"(?P<code>{_CODE}):? (?P<fix>\[\*\] )?"
_FULL = rf"{_RULE}(?P<message>.+)"
_GROUPED = rf" +(?P<line>\d+):(?P<column>\d+) +{_RULE}(?P<message>.+)"
_ANNOTATION = rf"::error title=[Rr]uff[^,]*,file=.*?::{_PLACE}: {_RULE}(?P<message>[^%]+)"
_AS_PYLINT = rf"(?P<path>{PATH}\.pyi?):(?P<line>\d+): \[(?P<code>[A-Z]+\d+)\] (?P<message>.+)"
_UNPARSED = (
    rf"error: Failed to parse (?P<path>{PATH})(?::cell \d+)?:(?P<line>\d+):(?P<column>\d+): "
    r"(?P<message>.+)"
)
_SUMMARY = r"Found \d+ errors?(?:\.| \(\d+ fixed, [1-9]\d* remaining\)\.)$"
_PYFLAKES = rf"{_PLACE}:? (?P<message>[^A-Z].+)"
_UNDEFINED = ("F821", "undefined-name", "E0602")
_IMPLICIT_OPTIONAL = ("RUF013", "implicit-optional")
_UNREADABLE = ("E902", "io-error")
_SYNTAX = ("invalid-syntax", "SyntaxError", "E999", "E0001")


def read(out: Transcript) -> Iterator[Clue]:
    summary = next(out.matches("Found ", _SUMMARY), None)
    findings = [*_full(out), *_concise(out, summary is not None or out.ran("ruff"))]
    if summary and not findings:
        findings = list(_grouped(out))
    if not findings and out.ran("pyflakes"):
        lines = out.matches(".py:", _PYFLAKES)
        findings = [(at, found("lint-errors", "pyflakes", match)) for at, match in lines]
    yield from (lint_clue(at, finding) for at, finding in findings)
    for at, match in out.matches("Would reformat: ", r"Would reformat: (?P<path>.+)"):
        yield Clue(at, found("lint-errors", "ruff-format", match, fixable=True))
    for at, match in out.matches("Would fix ", r"Would fix \d+ errors?"):  # --diff
        yield Clue(at, found("lint-errors", "ruff", match, fixable=True))
    for at, match in out.matches("Failed to parse ", _UNPARSED):  # the formatter's wording
        why = f"Failed to parse: {match['message']}"
        yield lint_clue(at, found("lint-errors", "ruff", match, code=_SYNTAX[0], message=why))
    # After `tail` or `--statistics`, only ruff's last words are left.
    if summary and not findings and (out.ran("ruff") or " fixable with " in out.text):
        fixable = out.first("[*] ", r"\[\*\] \d+ fixable") is not None
        yield Clue(summary[0], found("lint-errors", "ruff", summary[1], fixable=fixable))


def _full(out: Transcript) -> Iterator[tuple[int, Finding]]:
    for at, place in out.matches("--> ", rf" *--> {_DASHED_PLACE}$"):
        rule = re.match(_FULL, out.line(at - 1))
        if rule:
            words = {"code": rule["code"], "message": rule["message"], "fixable": bool(rule["fix"])}
            yield at - 1, found("lint-errors", "ruff", place, **words)


def _concise(out: Transcript, is_ruff: bool) -> Iterator[tuple[int, Finding]]:
    # Only where ruff has spoken is a leading dash a name's, and not a diff's.
    concise = f"{_DASHED_PLACE if is_ruff else _PLACE}: {_FULL}"

    def lines() -> Iterator[tuple[int, re.Match[str]]]:  # not a list: there may be 100,000
        for cue in (".py:", ".pyi:", ".ipynb:"):
            yield from out.matches(cue, concise)
        yield from out.matches("::error ", _ANNOTATION)

    # Where `head` has cut the summary, ruff still differs from flake8 in its backticks.
    is_ruff = is_ruff or any(match["fix"] or "`" in match["message"] for _, match in lines())
    is_flake8 = out.ran("flake8") and not out.ran("ruff")
    for at, match in lines():
        code = match["code"]
        if code[-1].isdigit() and f": {code}: " in match.string:
            tool = "pylint"
        elif is_flake8 or match["path"].startswith("./"):
            tool = "flake8"
        else:
            tool = "ruff" if is_ruff or code.islower() else "flake8"
        yield at, found("lint-errors", tool, match, fixable=bool(match["fix"]))
    for at, match in out.matches(": [", _AS_PYLINT):
        yield at, found("lint-errors", "ruff" if is_ruff else "flake8", match)


def _grouped(out: Transcript) -> Iterator[tuple[int, Finding]]:
    path = ""
    entry = re.compile(_GROUPED).match
    for at, line in enumerate(out.lines):
        if line.endswith((".py:", ".pyi:")):
            path = line[:-1]
        elif path and (match := entry(line)):
            yield at, found("lint-errors", "ruff", match, path=path, fixable=bool(match["fix"]))


def lint_clue(at: int, finding: Finding) -> Clue:
    if finding.code == "unformatted":
        return Clue(at, finding._replace(tool="ruff-format", fixable=True))
    if finding.code in _UNREADABLE:
        return Clue(at, finding._replace(kind="unknown"))
    if finding.code in _IMPLICIT_OPTIONAL:
        return Clue(at, finding._replace(kind="type-errors"), "lint-errors")
    if finding.code in _SYNTAX:
        return Clue(at, finding._replace(kind="unknown"), "lint-errors")
    if finding.code in _UNDEFINED and (name := re.search(r"[`'](\w+)[`']", finding.message)):
        return Clue(at, finding._replace(kind="missing-import", name=name[1]), "lint-errors")
    return Clue(at, finding)
