import random

import pytest

from detour.core.model import Finding, Reach
from detour.core.verdict import FixedLines, Report, fixed_lines, judge, reveals_more


def lint(path, code="E501", line=9, tool="ruff"):
    return Finding("lint-errors", tool, f"words of {code}", path, line, code=code)


def failed(test, line=9, error="AssertionError", tool="pytest"):
    return Finding("unknown", tool, error, "t.py", line, code=error, test=test)


def undefined(name, test="", tool="pytest", path="t.py"):
    return Finding("missing-import", tool, f"NameError: {name}", path, 2, name=name, test=test)


UNUSED, NO_OS = lint("a.py", "F401", 1), undefined("os", "t.py::a")
WHOLE, PART = Reach(1, True), Reach(1, False)
LINES = FixedLines(added=frozenset({1}), changed=frozenset({3}), aimed_at=frozenset({2}))
MYPY = Finding("type-errors", "mypy", "bad", "a.py", 3)
NO_FMT = Finding("missing-import", "go", "undefined: fmt", "a.py", 2, name="fmt")
GO = Finding("unknown", "go", "cannot use n", "b.py", 9)
# The claimed finding, the earlier reach, the later finding and reach, and what becomes of it.
CASES = {
    "it is still there": (UNUSED, {}, UNUSED._replace(line=5), {}, "remaining"),
    "its like is in a namesake": (UNUSED, {}, UNUSED._replace(path="b/a.py"), {}, "unseen"),
    "a whole report lacked it": (UNUSED, {"ruff": WHOLE}, lint("b.py"), {"ruff": WHOLE}, "caused"),
    "the report was cut": (UNUSED, {"ruff": PART}, lint("b.py"), {"ruff": WHOLE}, "unseen"),
    "the tool now runs twice": (UNUSED, {"ruff": WHOLE}, lint("b.py"), {"ruff": Reach(2)}, "unseen"),
    "a changed line, seen": (UNUSED, {"ruff": WHOLE}, lint("a.py", line=3), {"ruff": Reach(2)}, "caused"),
    "a changed line, cut off": (UNUSED, {"ruff": PART}, lint("a.py", line=3), {}, "unseen"),
    "a changed line, a later tool": (UNUSED, {"ruff": WHOLE}, MYPY, {"mypy": WHOLE}, "unseen"),
    "a tool that had passed": (UNUSED, {"mypy": WHOLE}, MYPY._replace(line=9), {"mypy": WHOLE}, "caused"),
    "an added line": (UNUSED, {}, MYPY._replace(line=1), {}, "caused"),
    "a checker that lacked a name": (undefined("os", tool="mypy"), {"mypy": WHOLE}, MYPY._replace(line=9), {}, "unseen"),
    "the line fails otherwise": (NO_OS, {"pytest": PART}, failed("t.py::a", 2), {}, "caused"),
    "the line reaches a library": (NO_OS, {"pytest": PART}, failed("t.py::a", 2, "orm.errors.NoColumn: a"), {}, None),
    "the line's next name": (NO_OS, {"pytest": WHOLE}, undefined("re", "t.py::a"), {}, None),
    "the test gets further": (NO_OS, {"pytest": WHOLE}, failed("t.py::a"), {}, None),
    "the file now loads": (undefined("os", "t.py"), {"pytest": WHOLE}, failed("t.py::b"), {}, None),
    "the module now loads": (undefined("os", "t"), {"pytest": WHOLE}, failed("t.T.b"), {}, None),
    "a test had passed": (NO_OS, {"pytest": Reach(2, True)}, failed("t.py::b"), {"pytest": Reach(2)}, "caused"),
    "fewer tests had run": (NO_OS, {"pytest": WHOLE}, failed("t.py::b"), {"pytest": Reach(2)}, "unseen"),
    "the runner said it stopped": (NO_OS, {"pytest": Reach(5)}, failed("t.py::b"), {"pytest": WHOLE}, "unseen"),
    "a compiler's next name": (NO_FMT, {"go": WHOLE}, NO_FMT._replace(name="os", line=3), {}, "unseen"),
    "a compiler's next phase": (NO_FMT, {"go": WHOLE}, GO, {"go": WHOLE}, "unseen"),
    "the import has the wrong type": (NO_FMT, {"go": WHOLE}, GO._replace(path="a.py", line=2), {}, "caused"),
    "another runner": (NO_OS, {"pytest": WHOLE}, failed("b", tool="jest"), {}, "unseen"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_what_a_later_finding_counts_as(case):
    claimed, earlier, finding, later, expected = CASES[case]
    lines = {"a.py": LINES, "t.py": LINES}
    verdict = judge(Report([claimed], earlier), [claimed], Report([finding], later), lines)
    counted = {name: found for name, found in verdict._asdict().items() if found}
    assert counted == ({expected: (finding,)} if expected else {})
    assert verdict.keeps == (expected in ("unseen", None))


def test_nothing_that_was_there_or_out_of_sight_counts_against_a_fix():
    rng = random.Random(3)
    for _ in range(300):
        backlog = [lint(f"{rng.randrange(4)}.py", rng.choice("ABC"), n) for n in range(2, 30)]
        seen = backlog[: rng.randrange(len(backlog) + 1)]
        before = Report([UNUSED, *seen], {"ruff": Reach(1, seen == backlog)})
        lines = {"0.py": FixedLines(changed=frozenset(range(30)))}
        after = Report(rng.sample(backlog, len(backlog)), {"ruff": WHOLE})
        assert judge(before, [UNUSED], after, lines).keeps


@pytest.mark.parametrize(
    ("before", "after", "added", "changed", "aimed_at"),
    [
        (b"x\nos.sep\n", b"import os\nx\nos.sep\n", {1}, set(), {3}),
        (b"x\nf( 1 )\n", b"x\nf(1)\n", set(), {2}, {2}),
        (b"import b\nimport c\nimport a\n", b"import a\nimport b\nimport c\n", set(), {1}, {3}),
    ],
)
def test_the_lines_of_a_fix(before, after, added, changed, aimed_at):
    assert fixed_lines(before, after, [2]) == (added, changed, aimed_at)


def test_a_compiler_that_lacked_a_name_was_blind_whatever_else_it_found():
    name, known = undefined("join", tool="tsc"), MYPY._replace(tool="tsc")
    later = known._replace(path="b.py", message="worse")
    before, after = Report([name, known], {"tsc": WHOLE}), Report([known, later], {"tsc": WHOLE})
    assert judge(before, [name], after, {}) == ((), (), (later,))


@pytest.mark.parametrize(
    ("claimed", "later", "goes_on"),
    [
        (NO_FMT, NO_FMT._replace(name="os"), True),
        (NO_FMT, NO_FMT._replace(name="left", line=7), False),
        (NO_FMT, GO, False),
        (NO_OS, undefined("re"), False),
    ],
)
def test_an_attempt_goes_on_while_a_compiler_reveals_more_of_the_kind(claimed, later, goes_on):
    assert reveals_more([claimed, NO_FMT._replace(name="left")], [claimed], [later]) is goes_on
