"""Precedence, facts and notices, and the wordings of services that cannot be provoked offline.

The output here is model-written.
"""

import subprocess
import sys

import pytest

from detour.core.kinds import KINDS
from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.explanation import meaning, next_step
from detour.diagnose.reading import MAX_FINDINGS
from detour.diagnose.screen import worth_reading
from detour.text import render
from support import REPOSITORY

GH = ("gh-available", "gh-remote-eligible")
LOCK = "fatal: Unable to create '/app/.git/index.lock': File exists.\n"
NO_BRANCH = "fatal: You are not currently on a branch.\n"
BEHIND = "To ../origin\n ! [rejected]        main -> main (fetch first)\n"
DENIED = "remote: Permission to acme/app.git denied to me.\n"
PACKING = 'Auto packing the repository for optimum performance.\nSee "git help gc" for manual housekeeping.\n'
DECLINED = " ! [remote rejected] main -> main (pre-receive hook declined)\n"
LINT = "a.py:1:8: F401 [*] `os` imported but unused\n"
CRASH = 'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n    {}\n{}\n'
NO_REPOSITORY = "fatal: not a git repository (or any of the parent directories): .git\n"


def kind_of(output, command="git push", exit_code=1, facts=()):
    return diagnose(Failure(output, command, exit_code, frozenset(facts))).kind


def test_the_five_exact_kinds_keep_their_order_wherever_they_stand():
    texts = [LOCK, NO_BRANCH, BEHIND, DENIED, PACKING]
    for at, kind in enumerate(list(KINDS)[:4]):
        assert kind_of("".join(texts[at:]), facts=GH) == kind
        assert kind_of("".join(reversed(texts[at:])), facts=GH) == kind
    assert kind_of(PACKING, facts=GH) == "auto-gc-retry"


@pytest.mark.parametrize(
    ("output", "command", "kind"),
    [
        ("remove the file manually to continue.\n", "git add .", "stale-index-lock"),
        ("fatal: Unable to create '.git/index.lock': Operation not permitted\n", "git add .", "sandbox-denied"),
        ("fatal: Unable to create '.git/index.lock': Permission denied\n", "git add .", "unknown"),
        ("HEAD detached at 1a2b3c4\nnothing to commit\nmake: *** [ship] Error 1\n", "make ship", "detached-head-rescue-branch"),
        (PACKING + "fatal: bad object\nfatal: failed to run repack\n", "git gc --auto", "auto-gc-retry"),
        ("fatal: bad object\nfatal: failed to run repack\n", "git gc", "unknown"),
        (PACKING + "totals differ\n", "git commit -m x && ./check", "unknown"),
        (PACKING + "fatal: failed to run repack\nerror: pathspec 'x' did not match\n", "git commit -m x && git checkout x", "unknown"),
        ("remote: error: GH013: Repository rule violations found\n" + DECLINED, "git push", "protected-branch"),
        ("remote: error: GH013: Repository rule\nremote:  - Push cannot contain secrets\n" + DECLINED, "git push", "secret-push-protection"),
        ("remote: warning: GH001: Large files detected.\n" + DECLINED, "git push", "hook-rejected"),
        ("git@example.invalid: Permission denied (publickey).\n", "git push", "auth-failed"),
        ("me@example.invalid: Permission denied (publickey).\n", "ssh example.invalid", "unknown"),
        ("Host key verification failed.\nfatal: Could not read from remote repository.\n", "make ship", "host-key-unverified"),
        ("subjects need a ticket number\n", "git add a && git commit -m x", "hook-rejected"),
        ("Aborting commit due to empty commit message.\n", "git commit -m ''", "unknown"),
        ("husky - commit-msg script failed (code 1)\n", "npm run release", "hook-rejected"),
        (LINT + "husky - pre-commit script failed (code 1)\n", "git commit", "lint-errors"),
        ("nothing to commit\n" + CRASH.format("f()", "KeyError: 1"), "git commit -m x; python a.py", "unknown"),
        (NO_REPOSITORY + CRASH.format("run()", "subprocess.CalledProcessError: Command 'x'"), "python a.py", "not-a-repository"),
        (NO_REPOSITORY + "--- FAIL: TestA (0.00s)\nFAIL\n", "go test", "unknown"),
        (CRASH.format("models.CharField()", "NameError: name 'models' is not defined"), "python a.py", "missing-import"),
        (CRASH.format("raise OSError(28, text)", "OSError: [Errno 28] No space left on device"), "python a.py", "unknown"),
        ("✖ lint-staged failed because `--fail-on-changes` was used.\n", "git commit", "hook-modified-files"),
        ('hint: To abort and get back to the state before "git rebase", run\n', "git rebase main", "merge-conflict"),
        (PACKING + "make: *** [Makefile:2: ship] Terminated\n", "make ship", "auto-gc-retry"),
        ("bash: ./x.sh: No such file or directory\n", "./x.sh", "command-not-found"),
        ("zsh: no such file or directory: ./x.sh\n", "./x.sh", "command-not-found"),
        ("bash: in.txt: No such file or directory\n", "./x.sh < in.txt", "unknown"),
        ("zsh: command not found: docker\n", "docker ps", "command-not-found"),
        ("/home/me/.bashrc: line 3: pyenv: command not found\n", "./check", "unknown"),
        ("a.go:3:9: Error return value is not checked (errcheck)\n", "mise run lint", "lint-errors"),
        ("a.go:3:9: undefined: addTax (typecheck)\n1 issues:\n* typecheck: 1\n", "mise run lint", "unknown"),
        ("error[E0425]: cannot find function `h` in this scope\n --> a.rs:1:1\n", "cargo test", "missing-import"),
        ("running 1 test\nerror[E0425]: cannot find function `h` in this scope\n --> a.rs:1:1\n\ntest result: FAILED.\n", "cargo test", "unknown"),
        ("error[E0425]: cannot find value `total` in this scope\n --> a.rs:1:1\n", "cargo test", "unknown"),
        ("a.go\n--- FAIL: TestA (0.00s)\n", "gofmt -l .; go test", "unknown"),
        ("\tmodified:   a.go\nno changes added to commit\n", "git commit -m gofmt", "nothing-to-commit"),
        ("error: unused import: `a`\n --> a.rs:1:1\n  = note: requested on the command line with `-D unused-imports`\n", "make", "lint-errors"),
        ("README.md:5 error MD036/no-emphasis-as-heading Emphasis used\n", "npm run lint", "lint-errors"),
        ('In a.sh line 3:\necho $1\n     ^-- SC2086 (info): Double quote\n', "make lint", "lint-errors"),
        ("listen tcp :8080: bind: address already in use\n", "go run .", "port-in-use"),
        ("kill: (1) - Operation not permitted\n", "kill 1", "unknown"),
        ("npm error code E401\n", "npm publish", "login-expired"),
        ("--- FAIL: TestA (0.00s)\n" + NO_REPOSITORY + "FAIL\tm\t0.1s\n", "make test", "unknown"),
        (NO_REPOSITORY + "--- FAIL: TestA (0.00s)\n", "git add . && go test", "unknown"),
        (NO_REPOSITORY + "--- FAIL: TestA (0.00s)\n", "git add .; go test", "not-a-repository"),
        (NO_REPOSITORY, "tail old.log; exit 1", "unknown"),
        ("subjects need a ticket number\n", "git commit -m x && git push", "hook-rejected"),
        ("[main 1a2b3c4] x\nthe proxy gave up\n", "git commit -m x && git push", "unknown"),
        (" M a\n", "git commit --short", "unknown"),
        (LOCK.replace("/app/", "/refs/app/"), "git add .", "stale-index-lock"),
        ("! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'x'\n", "git push", "push-non-fast-forward"),
        ("remote: Gitea: branch main is protected from force push\n" + DECLINED, "git push", "protected-branch"),
        ("remote: 1 file exceeding the size limit\n" + DECLINED, "git push", "file-too-large"),
        ("git@example.invalid: Permission denied (keyboard-interactive).\n", "git push", "auth-failed"),
        ("error: Couldn't find key in agent?\n", "git commit", "signing-failed"),
        ("Checking formatting...\na.js\x1b[2K\x1b[1G[warn] a.js\n", "npm run check", "lint-errors"),
        ("INP001 File `a.py` is part of an implicit namespace package\n--> a.py:1:1\n", "make lint", "lint-errors"),
        ("ERROR a.py:1:10-12: `str` is not assignable to `int` [bad-assignment]\n", "pyrefly check", "type-errors"),
        ("bash: .venv/bin/activate: No such file or directory\n", "source .venv/bin/activate", "unknown"),
        (CRASH.format("assert ok", "AssertionError: it printed\n" + NO_REPOSITORY), "python a.py", "unknown"),
        (CRASH.format("check()", "ValueError: it printed\n" + NO_REPOSITORY), "python a.py", "unknown"),
        (CRASH.format("check()", "RuntimeError: git add failed:\n" + LOCK), "python a.py", "stale-index-lock"),
        (CRASH.format("check()", f"RuntimeError: {LOCK}remove the file manually to continue."), "python a.py", "unknown"),
        (CRASH.format("check()", "ValueError: it printed\n" + NO_REPOSITORY), "python a.py | tail", "unknown"),
        ("a...Failed\n- hook id: a\nExecutable `jq` not found\nb...Passed\n", "pre-commit run", "command-not-found"),
        ("sh: 1: jq: not found\r\n\u2819\x1b[1G", "npm run go | tail", "command-not-found"),
        ("Error: expected:\n" + LOCK + "    at f (/app/a.js:1:7)\n", "node a.js", "unknown"),
        ("Error: Command failed: git add .\n" + LOCK + "    at f (/app/a.js:1:7)\n", "node a.js", "stale-index-lock"),
        (LINT + "FAILED test_a.py::test_a - assert 0\n", "pytest -s", "unknown"),
        (LINT + "FAILED test_a.py::test_a - assert 0\n", "tox", "lint-errors"),
        ("a.sh: 1: tput: not found\n3 rows are invalid\n", "sh a.sh", "unknown"),
        ("a.sh: 1: jq: not found\nplease install jq\n", "sh a.sh", "command-not-found"),
        ("make: jq: No such file or directory\nmake: *** [all] Error 127\n", "make", "command-not-found"),
        ("make: jq: No such file or directory\nmake: [a] Error 127 (ignored)\nmake: *** [b] Error 3\n", "make", "unknown"),
        (NO_REPOSITORY + "3 rows are invalid\n", "python a.py", "unknown"),
        (NO_REPOSITORY + "make: *** [ship] Error 128\n", "make ship", "not-a-repository"),
        (BEHIND + "Successfully rebased and updated refs/heads/main.\n", "git push || git pull -r && ./ship", "unknown"),
        ("Successfully rebased and updated refs/heads/main.\n" + BEHIND, "git pull -r && git push", "push-non-fast-forward"),
        ("@@ -1 +1,2 @@\n ! [rejected] main -> main (fetch first)\n+x\n", "git diff --exit-code", "unknown"),
        (LOCK, "cat old.log && ./check", "unknown"),
        (LOCK, "cat VERSION && git add .", "stale-index-lock"),
        (LOCK, "./ship 2>&1 | tail -5", "stale-index-lock"),
        ("error: pathspec 'Unable to create 'index.lock': File exists' did not match any file\n", "git checkout x", "unknown"),
        ("You are in 'detached HEAD' state.\n", "git checkout v1 && git grep x", "unknown"),
        ("The following paths are ignored by one of your .gitignore files:\nx\n", "git add x && git commit", "unknown"),
        (CRASH.format("time + 1", "NameError: name 'time' is not defined. Did you mean: 'times'?"), "python a.py", "unknown"),
        (CRASH.format("time.time()", "NameError: name 'time' is not defined. Did you mean: 'times'?"), "python a.py", "missing-import"),
        (CRASH.format("field.name", "NameError: name 'field' is not defined"), "python a.py", "unknown"),
        (CRASH.format("product(a, b)", "NameError: name 'product' is not defined"), "python a.py", "missing-import"),
        (CRASH.format("import json.nope", "ModuleNotFoundError: No module named 'json.nope'"), "python a.py", "unknown"),
        ("./a.py:1:1: 'os' imported but unused\n", "pyflakes .", "lint-errors"),
        ('a.go:3: running "stringer": exec: "stringer": executable file not found in $PATH\n', "go generate", "command-not-found"),
    ],
)  # fmt: skip
def test_kind(output, command, kind):
    assert kind_of(output, command) == kind
    assert worth_reading(output, command) or kind_of(output, command, None) == "unknown"


def test_a_bare_denial_is_gits_only_where_nothing_else_ran():
    assert kind_of("error: 403\n", "git push | tail -1", facts=GH) == "push-forbidden-github-cli"
    assert kind_of("error: 403\n", "git add . && python a.py", facts=GH) == "unknown"


def test_the_detached_fact_decides_only_a_failed_git_command():
    detached = {"facts": ["detached-head"]}
    assert kind_of(BEHIND, **detached) == "detached-head-rescue-branch"
    assert kind_of("", "git symbolic-ref -q HEAD", **detached) == "detached-head-rescue-branch"
    assert kind_of(LOCK, **detached) == "stale-index-lock"
    assert kind_of(LINT, "git commit -m x", **detached) == "lint-errors"
    assert kind_of("", "git diff --quiet", **detached) == "unknown"
    assert kind_of("", "git branch | grep x", **detached) == "unknown"
    assert kind_of("it broke\n", "make", **detached) == "unknown"
    assert kind_of("HEAD detached at 1a2b3c4\n", "git status", 0, **detached) == "unknown"


@pytest.mark.parametrize(
    ("output", "command"),
    [
        (NO_REPOSITORY + "ok  \texample.invalid/m\t0.1s\n", "go test ./... | tail"),
        (CRASH.format("f()", "KeyError: 1") + "3 passed in 0.1s\n", "pytest -s | tail"),
        ("fatal: a branch named 'x' already exists\n", "git switch -c x || git switch x"),
        ("On branch main\nnothing to commit, working tree clean\n", "git status | head"),
        ("[main 1a2b3c4] x\nnothing to commit, working tree clean\n", "git commit -m x; git status"),
        (f"commit 1a2b3c4\n{LOCK}", "git show HEAD:build.log | head"),
        (PACKING, "git commit -m x | tail"),
        (" 1 file changed, 1 insertion(+)\n", "git commit -m x | tail -1"),
        ("checks pass\n[main (root-commit) 1a2b3c4] x\n", "git commit -m x 2>&1 | tail"),
        ("checks pass\n", "git commit -qm x 2>&1 | tail"),
        ("checks pass\n", "git commit -m x 2>&1 | head -1"),
    ],
)  # fmt: skip
def test_noise_from_a_command_that_worked_is_not_a_hidden_failure(output, command):
    diagnosis = diagnose(Failure(output, command, 0))
    assert (diagnosis.findings, diagnosis.hidden) == ((), False)


def test_a_commit_without_its_summary_was_stopped_by_a_hook():
    failure = Failure("subjects need a ticket\n", "git add a && git commit -m x 2>&1 | tail -5", 0)
    assert diagnose(failure).kind == "hook-rejected"
    assert worth_reading(failure.output, failure.command)


def test_an_implicit_optional_is_a_linters_finding_about_types():
    diagnosis = diagnose(Failure("a.py:1:10: RUF013 PEP 484 prohibits implicit `Optional`\n"))
    assert (diagnosis.kind, diagnosis.findings[0].kind) == ("lint-errors", "type-errors")


def test_a_missing_viewer_is_a_hidden_failure():
    failure = Failure("bash: rg: command not found\n", "rg TODO | head", 0)
    assert diagnose(failure).hidden and worth_reading(failure.output, failure.command)


@pytest.mark.parametrize("program", ["nopeprog", "./nope.sh", ".venv/bin/python"])
def test_a_program_that_detour_itself_cannot_start(project, program):
    done = project.detour("run", "--", program)
    diagnosis = diagnose(Failure(done.stderr.splitlines()[0], program, done.returncode))
    assert [(each.kind, each.name) for each in diagnosis.findings] == [
        ("command-not-found", program)
    ]


def test_a_package_without_types_is_a_missing_dependency():
    output = "a.ts(1,15): error TS7016: Could not find a declaration file for module 'pad'. 'x'"
    [finding] = diagnose(Failure(output)).findings
    assert (finding.kind, finding.code, finding.name) == ("missing-dependency", "TS7016", "pad")


def test_parallel_tasks_are_read_apart():
    output = "[a] F401 [*] `os` imported but unused\n[b] compiling\n[a]  --> a.py:1:8\n"
    assert [each.path for each in diagnose(Failure(output)).findings] == ["a.py"]


def test_thousands_of_one_kind_do_not_crowd_out_another():
    output = "".join(f"FAILED t.py::test_{n} - assert 0\n" for n in range(3 * MAX_FINDINGS))
    output += "FAILED t.py::test_last - NameError: name 'os' is not defined\n"
    diagnosis = diagnose(Failure(output, "pytest", 1))
    assert len(diagnosis.findings) == MAX_FINDINGS
    assert diagnosis.findings[-1].name == "os"


@pytest.mark.parametrize("filler", ["x", "_ test", "'", "\x1b[", "a/"])
def test_a_failure_is_found_after_one_huge_line(filler):
    assert kind_of(filler * (10_000_000 // len(filler)) + f"\n{LOCK}") == "stale-index-lock"


def test_the_screen_imports_nothing():
    code = (
        "import sys, detour; before = set(sys.modules); import detour.diagnose.screen;"
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert loaded == ["detour.diagnose", "detour.diagnose.screen"]


def test_the_screen_passes_over_quiet_output_and_logs():
    assert not worth_reading("3 passed in 0.02s\n", "pytest | tail")
    assert not worth_reading(LOCK, "cd logs && cat old.log 2>&1 | tail")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "pytest -v | tail",
            "a.py::test_error PASSED [50%]\n  /a.py:3: UserWarning: Error\n1 passed",
        ),
        ("pytest | tail", "\x1b[32m\x1b[1m3 passed\x1b[0m in 0.02s\n"),
        ("git status; git log | head", "nothing to commit\n    fix: error: x\n"),
        ("ls | head", "package.json\n"),
        ("npm test | tail", "  ✓ throws an Error: bad\n"),
        ("cargo test | tail", "test result: ok. 1 passed; 0 failed; 0 ignored\n"),
    ],
)
def test_the_screen_passes_over_good_news_that_holds_a_cue(command, output):
    assert not worth_reading(output, command)


@pytest.mark.parametrize(
    ("command", "failed", "passed"),
    [
        ("pytest", "1 failed, 2 passed in 0.01s", "1 xfailed, 2 passed in 0.01s"),
        ("pytest", "== 2 passed, 1 error in 0.01s ==", "== 2 passed, 1 warning in 0.01s =="),
        ("python -m unittest", "FAILED (failures=1)", "OK (expected failures=1)"),
        ("python a.py", "    f()\n    ^^^\njson.JSONDecodeError: bad", "caught\nKeyError: 1"),
        ("npx jest", "Tests:       1 failed, 2 total", "Tests:       2 passed, 2 total"),
        ("node --test", "# fail 1", "# fail 0"),
        ("npm run x", 'npm error Missing script: "x"', "npm warn old lockfile"),
        ("make", "make: *** [Makefile:2: all] Error 1", "make: [Makefile:2: all] Error 1 (ignored)"),
        ("pip install x", "ERROR: No matching distribution found for x", "ERROR: pip's dependency resolver does not"),
        ("gcc a.c", "collect2: error: ld returned 1 exit status", "a.c:1:1: warning: unused"),
        ("mvn test", "[INFO] BUILD FAILURE", "[INFO] BUILD SUCCESS"),
        ("rspec", "3 examples, 1 failure", "3 examples, 0 failures"),
    ],
)  # fmt: skip
def test_a_tools_last_word_shows_a_hidden_failure(command, failed, passed):
    line = f"{command} 2>&1 | tail -3"
    assert worth_reading(failed, line)
    assert diagnose(Failure(failed, line, 0)).hidden
    assert not diagnose(Failure(passed, line, 0)).hidden
    assert not diagnose(Failure(f"{failed}\n3 passed in 1s", line, 0)).hidden
    assert not diagnose(Failure(failed, "tail -3 old.log | cat", 0)).hidden


def test_a_leading_dash_is_a_names_only_where_ruff_has_spoken():
    findings = diagnose(Failure(f"-{LINT}Found 1 error.\n", "make lint", 1)).findings
    assert [each.path for each in findings] == ["-a.py"]
    assert kind_of(f"-{LINT}", "./compare") == "unknown"


def test_every_kind_is_explained_and_documented():
    page = (REPOSITORY / "docs/reference/catalog.md").read_text()
    for name, kind in KINDS.items():
        assert f"| `{name}` | {render(meaning(name), 'en')} |" in page
        assert render(next_step(name), "zh-HK") != render(next_step(name), "en")
        assert not (kind.destructive and kind.safety == "auto")


def test_a_reports_type_is_read_in_any_case():
    report = '{"test_failures": [{"type": " importerror ", "module": "os"}]}'
    assert kind_of(report, "", None) == "missing-import"


def test_a_long_script_with_long_output_ends():
    """Every command weighed against every line would take minutes."""
    output = "bash: x: No such file or directory\n" * 20_000
    assert kind_of(output, "x;" + "a;" * 20_000) == "command-not-found"


def test_an_unknown_setting_is_found_when_warnings_are_errors():
    output = "INTERNALERROR> pytest.PytestConfigWarning: Unknown config option: asyncio_mode\n"
    [finding] = diagnose(Failure(output, "pytest", 3)).findings
    assert (finding.code, finding.name) == ("pytest-option", "asyncio_mode")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("cannot create index.lock, file exists", "stale-index-lock"),
        ("detached HEAD", "detached-head-rescue-branch"),
        ("error: non-fast-forward\n", "push-non-fast-forward"),
        ("The requested URL returned error: 403", "push-forbidden-github-cli"),
        ("gc.log", "auto-gc-retry"),
    ],
)
def test_gits_key_words_count_alone_but_not_quoted_or_from_another_program(text, kind):
    facts = frozenset({"gh-available", "gh-remote-eligible"})
    assert diagnose(Failure(text, facts=facts)).kind == kind
    assert diagnose(Failure(text, "git push", 1, facts)).kind == kind
    assert diagnose(Failure(text, "./report", 1, facts)).kind == "unknown"
    assert diagnose(Failure(f"expected {text}", facts=facts)).kind == "unknown"
