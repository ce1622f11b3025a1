"""Output that reads like a failure and is none, and wordings of systems that are not at hand.

The output here is model-written.
"""

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines, doubtful_lines, is_answer
from detour.diagnose.narrowing import narrow_command
from detour.diagnose.screen import worth_reading

LOCK = "fatal: Unable to create '/app/.git/index.lock': File exists.\n"
FAILED = "FAILED t.py::test_a - assert 1 == 2\n1 failed in 0.1s\n"
LINT = "a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
COMMITTED = "[main 1a2b3c4] Pay\n 1 file changed, 2 insertions(+)\n"
COUNTED = " a.py | 2 ++\n 1 file changed, 2 insertions(+)\n"
PUSHED = "To ../origin\n   1a2b3c4..5d6e7f8  main -> main\n"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("bun test 2>&1 | tail", f"{LOCK}\n 4 pass\n 0 fail\n"),
        ("npm test 2>&1 | head", LOCK),
        ("git add . && pytest -s | tail", f"{LOCK}1 passed in 0.1s\n"),
        ("gh api repos/a/b/actions/jobs/7/logs | grep -i fail", FAILED),
        ("docker compose -f dev.yml logs web | tail", FAILED),
        ("ssh build 'tail -n 50 ci.log' | grep -i fail", FAILED),
        ("git commit -m Pay 2>&1 | tail", LINT + COMMITTED),
        ("git add . && git commit -m Pay 2>&1 | tail; git log -1", FAILED + COMMITTED),
        ("git push 2>&1 | tail", LINT + PUSHED),
        ("git commit -m Pay 2>&1 | tail; git show --stat", LINT + COMMITTED + COUNTED),
    ],
)
def test_what_was_only_printed_is_no_failure(command, output):
    assert diagnose(Failure(output, command, 0)).findings == ()


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail; git commit -m Pay", FAILED + COMMITTED),
        ("pytest | tail && git commit -m Pay", FAILED + COMMITTED),
        ("git commit -m Pay && pytest | tail", COMMITTED + FAILED),
        ("git commit -qm Pay; pytest | tail; git diff --stat HEAD~", FAILED + COUNTED),
        ("git commit -m Pay 2>&1 | tail; git diff --stat; git push", LINT + COUNTED),
        ("git commit -m Pay; pytest | tail; git commit -am Pay", FAILED + COMMITTED),
        ("git push && pytest | tail", FAILED + PUSHED),
        ("git push 2>&1 | tail; git fetch", LINT + PUSHED),
        ("docker compose exec web pytest logs | tail", FAILED),
        ("ssh build 'cd app && pytest' | tail", FAILED),
    ],
)
def test_a_check_beside_those_still_fails(command, output):
    assert diagnose(Failure(output, command, 0)).hidden


@pytest.mark.parametrize(
    ("command", "output", "option"),
    [
        ("cat -A notes | head", "cat: illegal option -- A\nusage: cat [-belnstuv]\n", "-A"),
        ("grep -oP 'a+' f | sort", "grep: invalid option -- P\n", "-P"),
        ("du --max-depth=1 | sort", "du: unrecognized option `--max-depth=1'\n", "--max-depth"),
        ("find . -printf %p | sort", "find: -printf: unknown primary or operator\n", "-printf"),
        ("sed -i s/a/b/ notes; ls", 'sed: 1: "notes": extra characters at the end of n command\n', "-i"),
        ("sed -i '' s/a/b/c/ f; ls", "sed: 1: \"s/a/b/c/\": bad flag in substitute command: 'c'\n", None),
        ("grep -Q a f | sort", "grep: invalid option -- 'Q'\n", None),
        ("./deploy -x | tail", "deploy: illegal option -- x\n", None),
        ("grep -r option notes | head", "cat: illegal option -- A\n", None),
    ],
)  # fmt: skip
def test_bsds_refusal_of_a_gnu_option(command, output, option):
    findings = diagnose(Failure(output, command, 0)).findings
    assert [(each.kind, each.name) for each in findings] == [("gnu-only-option", option)] * bool(option)  # fmt: skip
    assert worth_reading(output, command) or not option


def test_zshs_complaint_is_not_greps_answer():
    output = "a file\n" * 1000 + "(eval):1: == not found\n"
    assert not is_answer(Failure(output, "ls; echo ===; grep a f", 1))


def test_a_dotnet_test_is_given_with_its_reason_and_the_totals():
    output = (
        "  Failed Shop.CartTests.Adds [< 1 ms]\n  Error Message:\n   Assert.True() Failure\n"
        "  Stack Trace:\n     at Shop.CartTests.Adds() in /app/CartTests.cs:line 9\n\n"
        "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5\n"
    )
    failure = Failure(output, "dotnet test", 1)
    assert cause_lines(failure, diagnose(failure), 500) == [
        "Shop.CartTests.Adds: /app/CartTests.cs:9: Assert.True() Failure",
        "Failed! - Failed: 1, Passed: 4, Skipped: 0, Total: 5",
    ]


def test_an_error_behind_a_pipe_is_shown_without_being_called_a_failure():
    failure = Failure("Reading\nerror: unknown flag --fast\n", "pack --fast | tail", 0)
    assert not diagnose(failure).hidden
    assert doubtful_lines(failure, 500) == ["error: unknown flag --fast"]
    assert doubtful_lines(failure._replace(command="cat old.log | tail"), 500) == []


@pytest.mark.parametrize(
    ("command", "narrow"),
    [
        ("uv run python manage.py test --settings=s.ci shop", "uv run python manage.py test --settings=s.ci t.T.test_a"),
        ("python -m unittest discover", "python -m unittest t.T.test_a"),
        ("make test", None),
    ],
)  # fmt: skip
def test_a_test_is_rerun_by_the_runner_that_set_it_up(command, narrow):
    output = (
        f"{'=' * 70}\nFAIL: test_a (t.T.test_a)\n{'-' * 70}\nTraceback (most recent call last):\n"
        '  File "t.py", line 5, in test_a\n    self.fail()\nAssertionError: None\n'
    )
    assert narrow_command(command, diagnose(Failure(output, command, 1)).findings) == narrow


def test_a_hook_that_counts_the_changed_files_has_still_stopped_the_commit():
    assert diagnose(Failure(LINT + COUNTED, "git commit -m Pay", 1)).kind == "lint-errors"


@pytest.mark.parametrize(
    ("command", "absent", "kind"),
    [
        ("grep -rn pay src tests", "src tests", "wrong-directory"),
        ("rg -t py -C 2 pay src tests -g '!build'", "src tests", "wrong-directory"),
        ("rg pay src tests docs", "src tests", "unknown"),
        ("rg pay src", "src", "unknown"),
        ("rg pay /etc/a /etc/b", "/etc/a /etc/b", "unknown"),
    ],
)
def test_a_search_is_in_the_wrong_folder_only_if_every_path_is_absent(command, absent, kind):
    said = (f"{command.split()[0]}: {each}: No such file or directory\n" for each in absent.split())
    assert diagnose(Failure("".join(said), command, 2)).kind == kind


def test_what_ruffs_formatter_cannot_parse_is_placed_and_not_offered_a_fix():
    output = "error: Failed to parse app/a.py:1:7: Expected an expression\n"
    diagnosis = diagnose(Failure(output, "make format", 2))
    assert diagnosis.kind == "lint-errors"
    assert [(f.kind, f.path, f.line) for f in diagnosis.findings] == [("unknown", "app/a.py", 1)]
    assert diagnosis.findings[0].message == "Failed to parse: Expected an expression"
