import random
import shlex

import pytest

from detour.core.model import Failure, Finding
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines, fingerprint, is_answer
from detour.diagnose.narrowing import narrow_argv, narrow_command
from support.samples import SAMPLES

NOISE = (
    "[{n}/90000] Building object src/errors/handler_{n}.o",
    "2025-03-01 10:00:{n} INFO request {n} finished, errors=0",
    "2025-03-01 10:00:{n} WARN cache miss for key {n}: not found",
    "2025-03-01 10:00:{n} ERROR metrics endpoint {n} did not answer",
    "ok {n} - reports an error for bad input",
    "cc -Werror -c src/part{n}.c",
)


def causes(failure, budget=1_200):
    return cause_lines(failure, diagnose(failure), budget)


def buried(text):
    rng = random.Random(3)
    lines = [rng.choice(NOISE).format(n=n) for n in range(22_000)]
    return "\n".join([*lines[:9_000], text, *lines[9_000:], "make: *** [Makefile:9: all] Error 2"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SAMPLES["rust/build"].failure.output, "src/main.rs:1:37: E0308 mismatched types"),
        (SAMPLES["go/test"].failure.output, "TestA/sub: a_test.go:3: got 1, want 2"),
        (SAMPLES["shell/gcc"].failure.output, "a.c:1:20: "),
        (SAMPLES["node/throws"].failure.output, "a.js:1: TypeError: Cannot read"),
        ("main.c:(.text+0x9): undefined reference to `pay'", "undefined reference to `pay'"),
        ("[ERROR] /app/Cart.java:[12,8] cannot find symbol", "Cart.java:[12,8]"),
        ("Program.cs(7,3): error CS0103: The name 'x' does not exist", "Program.cs(7,3)"),
        ("psql: could not open the socket directory", "could not open the socket"),
    ],
    ids=lambda value: value[:20],
)
def test_the_cause_comes_first_out_of_a_megabyte(text, cause):
    failure = Failure(buried(text), "make", 2)
    assert len(failure.output) > 1_000_000
    assert cause in causes(failure)[0]


def test_repeats_are_folded_and_the_rest_is_counted():
    output = "".join(f"m{n}.py:1:8: F401 [*] `os` imported but unused\n" for n in range(50))
    output += "".join(f"a.py:2:1: F821 Undefined name `{name}`\n" for name in "abcdefghij")
    lines = causes(Failure(output, "ruff check", 1), budget=150)
    assert lines[0] == "m0.py:1:8: F401 `os` imported but unused (x50)"
    assert lines[-1] == f"(+{11 - len(lines[:-1])})"


def test_a_hooks_own_words_are_the_cause():
    output = "remote: subjects need a ticket\n ! [remote rejected] a -> a (hook declined)\n"
    assert causes(Failure(output, "git push", 1))[0] == "remote: subjects need a ticket"


def test_a_servers_reason_follows_its_refusal():
    output = (
        "remote: Resolving deltas: 100% (1/1), done.\n"
        "remote: error: GH013: Repository rule violations found\nremote:\n"
        "remote: - Commits must have verified signatures.\n"
    )
    assert causes(Failure(output, "git push", 1)) == [
        "remote: error: GH013: Repository rule violations found",
        "remote: - Commits must have verified signatures.",
    ]


def test_a_go_tests_complaint_beats_what_it_logged_later():
    output = "--- FAIL: TestA (0.00s)\n    a_test.go:3: got 1, want 2\n    a_test.go:9: all done\n"
    assert causes(Failure(output, "go test", 1)) == ["TestA: a_test.go:3: got 1, want 2"]


def test_a_message_that_the_summary_cut_is_whole():
    assert "session scoped request" in causes(SAMPLES["pytest/scope-mismatch"].failure)[0]


def test_control_characters_are_dropped():
    assert causes(Failure("error: \x07\x9bbad\x00\n", "x", 1)) == ["error:   bad "]


def test_a_fingerprint_ignores_paths_numbers_and_times_only():
    def of(output):
        failure = Failure(output, "make", 1)
        return fingerprint(failure, diagnose(failure))

    assert of("10:01:02 error: /tmp/a1/x timed out after 3s") == of(
        "11:31:09 error: /var/b/y timed out after 41s"
    )
    assert of("error: timed out") != of("error: refused")
    assert of("FAILED t.py::test_a - assert 0") != of("FAILED t.py::test_b - assert 0")


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "answer"),
    [
        ("grep -r TODO src", "", 1, True),
        ("cd src && diff a b", "< fatal: one\n> two\n", 1, True),
        ("test -f a && echo yes", "", 1, True),
        ("git diff --exit-code", "+new\n", 1, True),
        ("git merge-base --is-ancestor a b", "", 1, True),
        ("command -v docker", "", 1, True),
        ("docker ps | grep web", "", 1, True),
        ("grep x missing", "grep: missing: No such file or directory\n", 2, False),
        ("cd nope && grep x a", "bash: cd: nope: No such file or directory\n", 1, False),
        ("grep -q x a || exit 1", "", 1, False),
        ("./build && grep x out", "", 1, False),
        ("git push | grep x", "fatal: no remote\n", 1, False),
        ("pytest", "", 1, False),
    ],
)
def test_an_answer_is_not_a_failure(command, output, exit_code, answer):
    assert is_answer(Failure(output, command, exit_code)) is answer


@pytest.mark.parametrize(
    ("sample", "command"),
    [
        ("go/test", "go test -run '^(TestA|TestP)$' example.invalid/m"),
        ("rust/test", "cargo test --lib -- --exact t::adds"),
        ("node/jest", "jest -i a.test.js b.test.js"),
        ("python/unittest-3.8", "python -m unittest test_a test_b.T.test_x"),
        ("pytest/conftest", None),
        ("linters/mypy", None),
    ],
)
def test_narrow_command(sample, command):
    failure = SAMPLES[sample].failure
    assert narrow_command(failure.command, diagnose(failure).findings) == command


def test_a_narrow_command_keeps_the_launcher_and_quotes_the_rest():
    tests = ["t.py::test[$(touch x); 'y']", "--basetemp=t.py", "../other.py"]
    findings = [Finding("unknown", "pytest", "", test=test) for test in tests]
    line = narrow_command("cd 'my app' && uv run pytest -x | tail", findings)
    assert shlex.split(line) == ["cd", "my app", "&&", "uv", "run", "pytest", tests[0]]


@pytest.mark.parametrize(
    ("command", "narrowed"),
    [
        ("pytest -q tests -k 'a or b' --tb=short", "pytest -q -k 'a or b' --tb=short t.py::a"),
        ("uv run python -m pytest -xvv", "uv run python -m pytest -xvv t.py::a"),
        ("pytest --db tests", None),
        ("pytest --cov=src", None),
        ("make test", None),
        ("sh -c 'pytest | tail'", None),
    ],
)
def test_narrow_argv(command, narrowed):
    argv = narrow_argv(shlex.split(command), ["t.py::a"])
    assert (argv and shlex.join(argv)) == narrowed


def test_a_narrowed_run_runs_just_what_failed(project):
    project.write({"my tests/test_a.py": """
        import pytest

        @pytest.mark.parametrize("text", ["fine", "a - b", "c] d"])
        def test_it(text):
            assert text == "fine"
    """})  # fmt: skip
    argv = ("pytest", "-q", "my tests")
    findings = diagnose(Failure(project.call(*argv).stdout, shlex.join(argv), 1)).findings
    narrowed = project.call(*narrow_argv(argv, [each.test for each in findings]))
    assert narrowed.stdout.splitlines()[-1].startswith("2 failed in")


def test_no_bare_runner_is_offered_for_what_tox_ran():
    failed = [Finding("unknown", "pytest", "assert 0", test="test_a.py::test_a")]
    assert narrow_command("make test", failed) == "pytest test_a.py::test_a"
    assert narrow_command("tox -e py311", failed) is None
