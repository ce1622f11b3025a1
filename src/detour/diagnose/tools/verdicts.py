"""A tool's last word that it failed. It counts where the exit status and the details are gone."""

import re
from collections.abc import Iterator

from detour.core.tools import kind_by_name
from detour.diagnose import status
from detour.diagnose.transcript import Clue, Transcript, found

_COUNT = r"[1-9]\d*"
# These count a checker's findings, so the checker itself did work.
_FINDINGS = (
    ("Found ", rf"Found {_COUNT} errors?(?: in |\.$)"),  # mypy, tsc, ruff, biome
    (" error", rf"Found \d+ warnings? and {_COUNT} errors?\.$"),  # oxlint
    (" problem", rf"✖ \d+ problems? \({_COUNT} errors?"),  # eslint
    (" error", rf"{_COUNT} errors?, \d+ warnings?, "),  # pyright
    ("could not compile", r"error: could not compile"),
)
# Only a linter ends so.
_LINTERS = (
    ("were emitted", r" *[\xd7✖] Some (?:errors|warnings) were emitted while "),  # biome
    ("To fix, run: ", r"hk ERROR To fix, run: "),
)
_BIOME = r"Checked \d+ files? in "
_VERDICTS = (
    *_FINDINGS,
    *_LINTERS,
    (" failed", rf"(?:=+ )?{_COUNT} failed(?:, \d+ \w+)* in \d"),  # pytest
    (" error", rf"(?:=+ )?(?:\d+ \w+, )*{_COUNT} errors? in \d[\d.]*s"),
    ("FAILED (", r"FAILED \((?:failures|errors)="),  # unittest
    ("***Test Failed***", r"\*\*\*Test Failed"),  # doctest
    ("evaluation failed :(", r" *evaluation failed"),  # tox
    ("ERROR: ", r"ERROR: (?:No matching distribution|ResolutionImpossible|Could not (?:op|inst))"),
    ("No solution found", r"(?:error:| *\xd7) No solution found"),  # uv
    (" failed", rf" *(?:Tests:?|Test Suites:|Test Files) +{_COUNT} failed"),  # jest, vitest
    (" fail ", rf"[#\u2139] fail {_COUNT}$"),  # node --test
    ("failing tests:", r"✖ failing tests:$"),
    (" fail", rf" *{_COUNT} (?:fail|failing|failed)$"),  # bun, mocha, playwright
    ("npm error ", r"npm error (?:code |Missing script|A complete log)"),
    ("npm ERR! ", r"npm ERR! (?:code |Missing script|A complete log)"),
    ("ELIFECYCLE", r"\W*ELIFECYCLE\W+\w+ failed"),  # pnpm
    ("Command failed with", r"error Command failed with exit code"),  # yarn
    ("xited with code", rf'(?:error: script "[^"]+"|\S+ \S+:) [Ee]xited with code {_COUNT}'),  # bun
    ("FAIL\t", r"FAIL\t\S+[\t ]"),  # go test
    ("result: FAILED", r"test result: FAILED"),  # cargo
    ("error: ", r"error: test failed, to rerun"),
    (": *** ", r"(?:g?make(?:\[\d+\])?: \*\*\* \[.*\] Error \d+|\S+: \*\*\* .*  Stop\.)$"),
    ("build stopped: ", r"ninja: build stopped"),
    ("errors occurred!", r"-- Configuring incomplete"),  # CMake
    ("error: ", r"(?:collect2|clang\S*): error: (?:ld returned|linker command failed)"),
    (" FAIL", r"(?:\[INFO\] |\*\* )?(?:BUILD|TEST) FAIL(?:ED|URE)\b"),  # Maven, Gradle, Xcode
    ("Build FAILED", r"Build FAILED\.$"),  # dotnet
    (" Error(s)", rf" *{_COUNT} Error\(s\)$"),
    ("Failed! ", r"Failed! +- Failed: "),
    (" failure", rf"\d+ (?:examples?|tests?|runs?), (?:\d+ assertions, )?{_COUNT} failures?"),
    (" tests failed out", rf"\d+% tests passed, {_COUNT} tests failed out of "),  # CTest
    ("FAILURES!", r"FAILURES!$"),  # PHPUnit
    ("Fatal error occurred", r"! +==> Fatal error occurred"),  # TeX
)


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in dict(closing_lines(out)).items():
        yield Clue(at, found("unknown", "verdict", match), _kind_of_checker(out, match))


def closing_lines(out: Transcript) -> Iterator[tuple[int, re.Match[str]]]:
    for cue, pattern in _VERDICTS:
        yield from out.matches(cue, pattern)


def _kind_of_checker(out: Transcript, verdict: re.Match[str]) -> str:
    """A count of findings names no tool, but a line that runs one checker does."""
    counts = any(re.match(pattern, verdict.string) for _, pattern in _FINDINGS)
    is_biomes = counts and out.first("Checked ", _BIOME)
    if is_biomes or any(re.match(pattern, verdict.string) for _, pattern in _LINTERS):
        return "lint-errors"
    tools = (each for each in out.commands if not status.only_shows(each))
    kinds = {kind_by_name(" ".join([each.program, *each.argv[1:3]])) for each in tools}
    is_sure = counts and len(kinds) == 1 and "error[E" not in out.text  # clippy compiles first
    return kinds.pop() if is_sure else ""
