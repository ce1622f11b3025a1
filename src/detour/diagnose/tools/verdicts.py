"""A tool's last word that it failed. It counts where the exit status and the details are gone."""

from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

_COUNT = r"[1-9]\d*"
_VERDICTS = (
    (" failed", rf"(?:=+ )?{_COUNT} failed(?:, \d+ \w+)* in \d"),  # pytest
    (" error", rf"(?:=+ )?(?:\d+ \w+, )*{_COUNT} errors? in \d[\d.]*s"),
    ("FAILED (", r"FAILED \((?:failures|errors)="),  # unittest
    ("***Test Failed***", r"\*\*\*Test Failed"),  # doctest
    ("Found ", rf"Found {_COUNT} errors? in "),  # mypy, tsc
    ("evaluation failed :(", r" *evaluation failed"),  # tox
    ("ERROR: ", r"ERROR: (?:No matching distribution|ResolutionImpossible|Could not (?:op|inst))"),
    ("No solution found", r"(?:error:| *\xd7) No solution found"),  # uv
    (" failed", rf"(?:Tests:|Test Suites:| +Tests| +Test Files) +{_COUNT} failed"),  # jest, vitest
    (" fail ", rf"[#\u2139] fail {_COUNT}$"),  # node --test
    ("failing tests:", r"✖ failing tests:$"),
    (" failing", rf"  {_COUNT} failing$"),  # mocha
    ("npm error ", r"npm error (?:code |Missing script|A complete log)"),
    ("npm ERR! ", r"npm ERR! (?:code |Missing script|A complete log)"),
    ("ELIFECYCLE", r"\W*ELIFECYCLE\W+\w+ failed"),  # pnpm
    ("Command failed with", r"error Command failed with exit code"),  # yarn
    ("FAIL\t", r"FAIL\t\S+[\t ]"),  # go test
    ("result: FAILED", r"test result: FAILED"),  # cargo
    ("error: ", r"error: (?:could not compile|test failed, to rerun)"),
    (": *** ", r"(?:g?make(?:\[\d+\])?: \*\*\* \[.*\] Error \d+|\S+: \*\*\* .*  Stop\.)$"),
    ("build stopped: ", r"ninja: build stopped"),
    ("errors occurred!", r"-- Configuring incomplete"),  # CMake
    ("error: ", r"(?:collect2|clang\S*): error: (?:ld returned|linker command failed)"),
    ("BUILD FAIL", r"(?:\[INFO\] )?BUILD FAIL(?:ED|URE)\b"),  # Maven, Gradle
    ("Build FAILED", r"Build FAILED\.$"),  # dotnet
    (" failure", rf"\d+ examples?, {_COUNT} failures?"),  # RSpec
)


def read(out: Transcript) -> Iterator[Clue]:
    for cue, pattern in _VERDICTS:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("unknown", "verdict", match))
