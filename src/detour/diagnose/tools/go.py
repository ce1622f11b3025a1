"""Go's compiler, vet and tests, and golangci-lint."""

import re
from collections import deque
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_PLACED = rf"(?:vet: )?(?P<path>{PATH}\.go):(?P<line>\d+)(?::(?P<column>\d+))?: (?P<message>.+)"
_LINTER = r" \(([a-z][a-z0-9_]{2,}|S[AT]?\d{4}|U1000)\)$"
_MECHANICAL = (
    ("missing-import", r"undefined: ([a-z][a-z0-9]*)$"),  # as packages are named
    ("lint-errors", r'"(.+)" imported (?:as \w+ )?(?:and|but) not used'),
    (
        "missing-dependency",
        r"(?:could not import .*: )?(?:no required module provides|cannot find module providing)"
        r" package ([^\s:;]+)",
    ),
)
_TOTAL = r"\* (?!typecheck)([a-z][a-z0-9_]+): \d+$"
_FAILED = r" *--- FAIL: (\S+) \("
_STARTED = r"=== (?:RUN|CONT|NAME) +(\S+)| *--- (?:FAIL|PASS|SKIP): (\S+)"
_LOGGED = r" +(?P<path>[^\s:]+\.go):(?P<line>\d+):(?P<message>.*)"
_COMPLAINT = r"(?i)\b(?:want|expect|unexpected|got\b|should|must|fail|error|not\b|missing|mismatch)"
_PANIC = r"(?:panic|fatal error): "
_FRAME = r"\t(\S+\.go):(\d{1,9})"
_GOS_OWN = ("/src/runtime/", "/src/testing/", "/pkg/mod/", "/src/internal/", "_testmain.go")
_MAX_STACK = 60


def read(out: Transcript) -> Iterator[Clue]:
    yield from _compiled(out)
    panics = dict(_panics(out))
    for clue in _failed_tests(out):
        test, package = clue.finding.test, clue.finding.origin
        panic = panics.pop(clue.at + 1, None)
        yield Clue(clue.at, panic._replace(test=test, origin=package)) if panic else clue
    yield from (Clue(at, panic) for at, panic in panics.items())


def _panics(out: Transcript) -> Iterator[tuple[int, Finding]]:
    for at, match in [*out.matches("panic: ", _PANIC), *out.matches("fatal error: ", _PANIC)]:
        stack = out.lines[at + 1 : at + _MAX_STACK]
        if any(line.startswith("goroutine ") for line in stack):
            frames = filter(None, map(re.compile(_FRAME).match, stack))
            own = next((f for f in frames if not any(part in f[1] for part in _GOS_OWN)), None)
            place = {"path": own[1], "line": int(own[2])} if own else {}
            yield at, found("unknown", "go", match, **place)


def _compiled(out: Transcript) -> Iterator[Clue]:
    totals = [match[1] for _, match in out.matches("* ", _TOTAL)] if " issues:" in out.text else []
    seen = False
    for at, match in out.matches(".go:", _PLACED):
        seen = True
        linter = re.search(_LINTER, match["message"][-40:])
        # The compiler has brackets too ("(type int)", "(no value)"), but never one bare word.
        if linter and linter[1] not in ("typecheck", "compile", "type", "variable", "constant"):
            message = match["message"].removesuffix(linter[0])
            yield Clue(
                at, found("lint-errors", "golangci-lint", match, code=linter[1], message=message)
            )
        elif totals and not linter:  # a message of several lines names its linter on the last
            yield Clue(at, found("lint-errors", "golangci-lint", match))
        elif match["message"].startswith(": # "):  # golangci-lint, before the compiler's errors
            continue
        elif match["column"] or out.line(at - 1).startswith("# "):
            yield Clue(at, _compilers(match))
    if totals and not seen:
        yield Clue(0, Finding("lint-errors", "golangci-lint", ", ".join(totals)))


def _compilers(match: re.Match[str]) -> Finding:
    message = match["message"].removesuffix(" (typecheck)")
    for kind, pattern in _MECHANICAL:
        if about := re.match(pattern, message):
            return found(kind, "go", match, message=message, name=about[1])
    return found("unknown", "go", match, message=message)


def _failed_tests(out: Transcript) -> Iterator[Clue]:
    failed = [(at, match[1]) for at, match in out.matches("--- FAIL: ", _FAILED)]
    if not failed:
        return
    parents = {name.rpartition("/")[0] for _, name in failed}
    last_words = _last_logged(out)
    packages = deque((at, match[1]) for at, match in out.matches("FAIL\t", r"FAIL\t(\S+)"))
    for at, name in failed:
        while packages and packages[0][0] < at:
            packages.popleft()
        if name in last_words or name not in parents:
            finding = last_words.get(name, Finding("unknown", "go", name))
            yield Clue(at, finding._replace(test=name, origin=packages[0][1] if packages else ""))


def _last_logged(out: Transcript) -> dict[str, Finding]:
    """Each test's last complaint, or else its last message: logs and errors look alike."""
    logged: dict[str, Finding] = {}
    started, entry = re.compile(_STARTED).match, re.compile(_LOGGED).match
    complains = re.compile(_COMPLAINT).search
    test = ""
    for at, line in enumerate(out.lines):
        if mark := started(line):
            test = mark[1] or mark[2]
        elif match := entry(line):
            below = (each.strip() for each in out.lines[at + 1 : at + 4])
            testify = next((each for each in below if each.startswith("Error:")), "")
            message = " ".join((match["message"] or testify).split())
            if test not in logged or complains(message) or not complains(logged[test].message):
                logged[test] = found("unknown", "go", match, message=message)
    return logged
