"""rustc, clippy, rustfmt and cargo's and nextest's tests."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import takewhile

from detour.core.model import Finding
from detour.diagnose.transcript import Clue, Transcript, found

_PLACE = r"(?P<path>[^:]+\.rs):(?P<line>\d+):(?P<column>\d+)"
_SHORT_PLACE = rf"(?![\s+>#-]){_PLACE}"
_SYNTAX = ("expected ", "unexpected ", "this file contains ", "mismatched ", "unterminated ")
_ERROR = r"error(?:\[(E\d+)\])?: (.+)"
_LINT = r"#(\w+)$|`-[DF] ([\w:-]+)`|#\[(?:deny|forbid)\(([\w:]+)\)\]"
_PANIC = rf"thread '(?P<name>[^']+)'(?: \(\d+\))? panicked at (?:'(?P<message>.*)', )?{_PLACE}"
_UNFORMATTED = r"Diff in (?P<path>.+\.rs)(?::| at line )(?P<line>\d+):"
_OFFERS_IMPORT = (
    r"(?m)^help: (?:consider importing|.*perhaps (?:you want to import|add a `use`)"
    r"|you are looking for the module)"
)
_NO_CRATE = r"(?:use `cargo add |use of undeclared crate or module `|can't find crate for `)(\w+)`"
_UNRESOLVED = (  # but not a variable
    r"cannot find (?!value `[a-z_])[a-z ,]+ `\w+` in this scope|failed to resolve: use of un"
)
_USE = r"\| +(?:pub\S* )?use "
_RUSTS_OWN = ("std", "core", "alloc", "test", "proc_macro")
_ABSENT = (
    (" is not installed", r"error: (?:override )?(?P<code>toolchain) '(?P<name>\w[\w.-]*)' is not"),
    (
        " is not installed",
        r"error: '(?P<name>\w[\w-]*)' is not installed for the toolchain '(?P<origin>\w[\w.-]*)'",
    ),
)
_NO_SUBCOMMAND = r"error: no such command: `(clippy|fmt)`"
_RERUN = r"error: \w+ failed, to rerun pass `([^`]+)`"
_NEXTEST = r" *(?:TRY \d+ )?(?:FAIL|TIMEOUT|ABORT|SIG\w+) \[[ \d.]+s\] (?:\([ \d/]+\) )?\S+ (\S+)$"
NEEDS_MUT = ("E0596", "E0384")
# What follows `let`, where the value is plainly new: a literal, a constructor or an iterator. With
# a parameter, a copy or a clone, the error may be all that shows that the original stays unchanged.
NEW_VALUE = (
    r"\w+(?::[^=\n]*)? = (?![^;\n]*(?:\b(?:clone|cloned|copied|to_vec|to_owned)\b|::from\((?!\")))"
    r"(?:-?\d|[\"'\[]|(?:true|false|None)\b|\w+!|[\w:]*[A-Z]\w*(?: \{|::(?:<.*>::)?\w+\()"
    r"|[^;\n]*\.(?:iter|iter_mut|into_iter|chars|lines|lock|borrow_mut)\(\)(?:\.unwrap\(\))?;)"
)
_OFFERS_MUT = rf"(?m)^help: consider .* mutable\n.*\n *\d+ +\| .*\blet mut {NEW_VALUE}"
_MAX_NOTES = 40


def read(out: Transcript) -> Iterator[Clue]:
    yield from _unless_beside_others(list(_compiled(out)))
    yield from _compiled_in_short(out)
    for at, match in out.matches("Diff in ", _UNFORMATTED):
        yield Clue(at, found("lint-errors", "rustfmt", match, fixable=True))
    for cue, pattern in _ABSENT:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("command-not-found", "shell", match))
    for at, match in out.matches("no such command: ", _NO_SUBCOMMAND):
        yield Clue(at, found("command-not-found", "shell", match, name=f"cargo-{match[1]}"))
    yield from _failed_under_nextest(out)
    targets = [(at, match[1]) for at, match in out.matches("to rerun pass", _RERUN)]
    for at, finding, *_ in _failed_tests(out):
        target = next((words for below, words in targets if below > at and finding.test), "")
        yield Clue(at, finding._replace(origin=target))


def _failed_tests(out: Transcript) -> Iterator[Clue]:
    failed = {m[1]: at for at, m in out.matches("... FAILED", r"test (.+) \.\.\. FAILED$")}
    failed |= {m[1]: at for at, m in out.matches(" stdout ----", r"---- (.+) stdout ----$")}
    for at, match in out.matches(" panicked at ", _PANIC):
        test = match["name"] if failed.pop(match["name"], None) is not None else ""
        message = _panic_message(out, at, match)
        if test or match["name"] == "main":
            yield Clue(at, found("unknown", "cargo", match, name="", test=test, message=message))
    for test, at in failed.items():
        yield Clue(at, Finding("unknown", "cargo", test, test=test))


def _failed_under_nextest(out: Transcript) -> Iterator[Clue]:
    """Only its summary counts: a test that failed above it may have passed on another try."""
    if not (ends := [at for at, _ in out.matches("Summary [", r" *Summary \[.* tests? run: ")]):
        return
    panics = {m["name"]: (at, m) for at, m in out.matches(" panicked at ", f" +{_PANIC}")}
    for at, test in ((at, m[1]) for at, m in out.matches("s] ", _NEXTEST) if at > ends[0]):
        finding = Finding("unknown", "cargo", test)
        if panic := panics.get(test):
            message = _panic_message(out, *panic)
            finding = found("unknown", "cargo", panic[1], name="", message=message)
        yield Clue(at, finding._replace(test=test, origin="nextest"))


def _panic_message(out: Transcript, at: int, match: re.Match[str]) -> str:
    values = [line.strip() for line in out.lines[at + 2 : at + 4]]
    values = [value for value in values if value.startswith(("left: ", "right: "))]
    return "; ".join([match["message"] or out.line(at + 1).strip(), *values])


def _compiled(out: Transcript) -> Iterator[Clue]:
    lints = False  # only the first error of each lint has the note that names it
    marks = _test_runs(out)
    linter = "clippy" if "clippy" in out.failure.command or "clippy" in out.text else "cargo"
    for at, place in out.matches(".rs:", rf" *--> {_PLACE}$"):
        if error := re.match(_ERROR, out.line(at - 1)):
            notes = list(takewhile(bool, out.lines[at + 1 : at + _MAX_NOTES]))
            code = error[1] or _lint_name(notes)
            lints = lints or bool(code and not error[1])
            finding = found("unknown", "cargo", place, code=code, message=error[2])
            if bisect(marks, at) % 2:  # what a test printed, or an error in a documentation test
                yield Clue(at, finding)
            elif lacking := list(_lacking(finding, notes)):
                yield from (Clue(at, each) for each in lacking)
            elif code in NEEDS_MUT and re.search(_OFFERS_MUT, "\n".join(notes)):
                yield Clue(at, finding._replace(kind="lint-errors"), "unknown")
            elif lints and not error[1]:
                yield Clue(at, finding._replace(kind="lint-errors", tool=linter))
            else:
                yield Clue(at, finding)


def _unless_beside_others(clues: list[Clue]) -> list[Clue]:
    """A missing `mut` is a matter of spelling only if nothing else is wrong with the code."""
    if all(clue.finding.kind == "lint-errors" for clue in clues):
        return clues
    return [clue.of_kind("unknown") if clue.finding.code in NEEDS_MUT else clue for clue in clues]


def _test_runs(out: Transcript) -> list[int]:
    """The lines on which each run of tests starts and ends, in turn."""
    ends = [at for at, _ in out.matches("test result: ", "test result: ")]
    starts = [at for at, _ in out.matches("running ", r"running \d+ tests?$")]
    return sorted(starts + ends) if len(starts) == len(ends) else []


def _compiled_in_short(out: Transcript) -> Iterator[Clue]:
    """With no notes, a lint is an error that has no number, in a run of clippy."""
    for at, match in out.matches(
        ".rs:", rf"{_SHORT_PLACE}: error(?:\[(?P<code>E\d+)\])?: (?P<message>.+)"
    ):
        finding = found("unknown", "cargo", match)
        if not (lacking := list(_lacking(finding, []))) and not finding.code:
            is_lint = "clippy" in out.failure.command and not finding.message.startswith(_SYNTAX)
            finding = finding._replace(kind="lint-errors", tool="clippy") if is_lint else finding
        yield from (Clue(at, each) for each in lacking or [finding])


def _lacking(error: Finding, notes: list[str]) -> Iterator[Finding]:
    """In `time::sleep()`, either the crate or the import of a module may be what is missing."""
    excerpt = [line for line in notes if re.match(r" *\d+ +\|", line)]
    text = "\n".join([error.message, *(line for line in notes if line not in excerpt)])
    is_in_a_use = error.code in ("E0432", "E0463") or re.search(_USE, "".join(excerpt[:1]))
    is_offered, crate = re.search(_OFFERS_IMPORT, text), re.search(_NO_CRATE, text)
    is_a_slip = re.search(r"(?:crate|module) with a similar name|a similar path", text)
    if crate and not is_offered and not is_a_slip and crate[1] not in _RUSTS_OWN:
        yield error._replace(kind="missing-dependency", name=crate[1])
    if not is_in_a_use and (is_offered or re.match(_UNRESOLVED, error.message)):
        named = re.search(r"`([^`]+)`", error.message)
        yield error._replace(kind="missing-import", name=named[1] if named else "")


def _lint_name(notes: list[str]) -> str:
    """A denied lint is an error like any other, but for the note that names it."""
    for line in notes:
        if line.lstrip().startswith("= ") and (name := re.search(_LINT, line)):
            return name[name.lastindex or 0]
    return ""
