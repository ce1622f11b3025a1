"""What the reader of a watched command gets."""

import os
import signal
import time
from pathlib import Path

import pytest

from detour.core.model import Step
from detour.host import held_output
from detour.host.held_output import HeldOutput
from detour.host.output import Log
from detour.host.process import Streams, execute
from support import needs, wait_until
from support.toolchains import module, use_go

SHOP = {
    "shop.py": "def half():\n    return Fraction(1, 2)\n",
    "test_shop.py": "import shop\n\n\ndef test_half():\n    assert shop.half()\n",
    ".gitignore": ".pytest_cache\n",
}
REGENERATE = """
[detours.regenerate]
match = "is stale"
fix = "echo {content} > made"
changes = ["made"]
safety = "{safety}"
"""
CHANGED = "detour: regenerate changed made: "


def stale(shell, safety="auto", content="good", more=""):
    """A check that fails until `made` is good, and a detour of the user's that writes it."""
    shell.configure(more + REGENERATE.format(safety=safety, content=content))
    shell.project.commit({"made": "old\n"})
    shell.program(
        "mypy", 'echo "saw $(cat made)"; grep -q good made || { echo is stale >&2; exit 4; }'
    )


@pytest.mark.parametrize("check", ["ruff format --check", "pre-commit run --all-files"])
def test_a_repaired_check_does_not_let_the_staged_fault_be_committed(shell_named, project, check):
    needs(check.split()[0])
    hook = "{id: f, name: f, entry: ruff format, language: system, types: [python]}"
    project.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    project.write({"a.py": "x=1\n"}).git("add", "a.py")
    done = shell_named("bash")(f"{check} && git commit -m Unfixed")
    assert done.returncode == 1 and "`git add -- a.py`" in done.stderr
    assert project.git("status", "--short") == "AM a.py"


def test_a_piped_check_comes_back_repaired_and_can_be_undone(shell, project):
    project.commit(SHOP)
    done = shell("echo >>../ran && python -m pytest -q 2>&1 | tail -5 && echo >>../ran")
    *run, said = done.stdout.splitlines()
    assert run[-1].startswith("1 passed")
    assert "Fraction" not in "".join(run)
    assert said.startswith("detour: import-fix changed shop.py: ")
    assert project.read("../ran") == "\n\n"
    [log] = Path(os.environ["DETOUR_STATE_DIR"]).rglob("output.log")
    assert "1 failed" in log.read_text()
    assert "1 passed" in log.read_text()
    project.detour("undo")
    assert project.git("status", "--porcelain") == ""


def test_an_ordinary_failure_gets_no_word(shell, project):
    project.commit({"test_no.py": "def test_no():\n    print('a clue')\n    assert 2 < 1\n"})
    done = shell("pytest -q -p no:cacheprovider")
    assert (done.returncode, done.stderr) == (1, "")
    assert "a clue" in done.stdout


@pytest.mark.parametrize("check", ["mypy", "ruff check"])
def test_nor_does_a_fault_that_has_no_fix(bash, project, check):
    project.commit(
        {"a.py": "def one(x: int) -> str:\n    if x:\n        return x\n    return nameless\n"}
    )
    done = bash(f"{check} a.py")
    assert (done.returncode, done.stderr) == (1, "")


def test_nor_does_a_fixture_that_is_yet_to_be_written(bash, project):
    project.commit({"test_no.py": "def test_no(hasher):\n    hasher.hash()\n"})
    done = bash("pytest -q -p no:cacheprovider")
    assert (done.returncode, done.stderr) == (1, "")


def test_a_fix_that_did_not_end_the_failure_does_not_read_as_advice(bash, project):
    hooks = (
        "{id: f, name: f, entry: ruff format, language: system, types: [python]}, "
        "{id: n, name: n, entry: refused, language: fail}"
    )
    project.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hooks}]}}]\n"})
    project.call(needs("pre-commit"), "install")
    project.write({"a.py": "x=1\n"}).git("add", "a.py")
    done = bash("git commit -m Two")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("detour: restage was applied: ")


def test_after_a_rollback_the_reader_gets_the_run_that_stands(bash, project):
    stale(bash, content="worse")
    done = bash("mypy")
    assert (done.returncode, done.stdout, project.read("made")) == (4, "saw old\n", "old\n")
    assert done.stderr.startswith("is stale\ndetour: regenerate was tried")


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs /proc")
def test_the_changed_files_are_named_even_behind_grep(shell):
    stale(shell)
    done = shell("mypy 2>&1 | grep saw; true")
    assert done.stdout == "saw good\n"
    assert done.stderr.count(CHANGED) == 1


def test_a_fix_is_named_on_a_line_of_its_own(bash):
    stale(bash)
    bash.program("mypy", "printf '[]'; grep -q good made || { echo is stale; exit 4; }")
    assert bash("mypy 2>&1").stdout.startswith(f"[]\n{CHANGED}")
    assert bash("echo old >made; mypy").stdout == "[]"


def test_linting_piped_text_changes_no_file(bash, project):
    project.commit({"a.py": "import sys\n"})
    done = bash("for x in - --stdin-filename=a.py; do echo 'import sys' | ruff check $x; done")
    assert (done.returncode, done.stdout.count("Found 1 error")) == (1, 2)
    assert (done.stderr, project.git("diff")) == ("", "")


def test_a_check_is_not_repeated_on_a_substitution_that_it_has_emptied(bash):
    stale(bash)
    bash.program("mypy", '! grep stale "$1"')
    done = bash("mypy <(echo is stale); echo $?; detour run -- mypy <(echo is stale); echo $?")
    assert [line for line in done.stdout.splitlines() if line.isdigit()] == ["1", "1"]


def test_a_fix_that_needs_consent_names_a_command_that_works(bash, project):
    stale(bash, "confirm")
    done = bash("mypy")
    assert (done.returncode, project.read("made")) == (4, "old\n")
    advised = done.stderr.partition("Next: `")[2].partition("`")[0]
    assert bash(f"{advised} && mypy").returncode == 0


@pytest.mark.parametrize("consent", ['allow = ["regenerate"]', "yes = true"])
def test_standing_consent_is_the_users_alone(shell, project, consent):
    stale(shell, "confirm")
    project.write({"detour.toml": consent, "c/detour/config.toml": consent})
    assert shell("mypy", env={"XDG_CONFIG_HOME": "c"}).returncode == 4
    (project / "detour.toml").unlink()
    stale(shell, "confirm", more=consent)
    assert shell("mypy").stdout == "saw good\n"


def test_no_standing_consent_or_advice_removes_a_lock(bash, project):
    bash.configure('yes = true\nallow = ["lock-removal", "stale-index-lock"]')
    project.commit({"a": ""})
    os.utime(project.write({".git/index.lock": "", "a": "new"}) / ".git/index.lock", (0, 0))
    done = bash("git add a")
    assert (done.returncode, (project / ".git/index.lock").exists()) == (128, True)
    assert "never covers removing a lock" in done.stderr
    assert "--allow" not in done.stderr
    assert "--yes" not in done.stderr


def test_a_bad_config_is_told_and_stops_nothing(bash, project):
    config = bash.configure('alow = ["dep-fix"]')
    bash.program("mypy", 'echo ran; exit "$1"')
    assert bash("mypy 0").stderr == ""
    done = bash("mypy 5")
    assert (done.returncode, done.stdout) == (5, "ran\n")
    assert f"{config}: `alow` is not a known key. The nearest is `allow`" in done.stderr
    assert [each["code"] for each in project.json("doctor")["issues"]] == ["bad_user_config"]


def test_a_signal_releases_what_was_held(shell, project):
    shell.program("mypy", "echo so far; echo $PPID > started; mv started pid; exec sleep 60")
    running = shell.start(f"mypy; echo {shell.status}")
    wait_until((project / "pid").exists)
    os.kill(int(project.read("pid")), signal.SIGTERM)
    assert running.communicate(timeout=30)[0] == b"so far\n143\n"


def test_much_output_is_not_held(bash, project):
    bash.program("mypy", "head -c 3000000 /dev/zero; until [ -e go ]; do sleep 0.02; done")
    began, running = time.monotonic(), bash.start("mypy")
    assert running.stdout.read(3_000_000) == bytes(3_000_000)
    assert time.monotonic() - began < held_output.SECONDS
    project.write({"go": ""})
    assert running.communicate() == (b"", b"")


def test_output_is_held_for_some_seconds_only(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(held_output, "SECONDS", 0.1)
    shown = tmp_path / "shown"
    with shown.open("w") as file:
        os.dup2(file.fileno(), 1)  # capfd puts it back
    step = Step("", ("sh", "-c", f"echo early; until [ -s '{shown}' ]; do sleep 0.02; done"))
    streams = Streams(stdin=False, held=HeldOutput())
    assert execute(step._replace(timeout=20), streams, Log(None), lambda _: None).passed
    assert shown.read_text() == "early\n"


def test_held_output_keeps_its_order_even_before_a_background_process(bash):
    bash.program("mypy", "echo 1; echo 2 >&2; echo 3; (sleep 0.5; echo 4) &")
    assert bash("mypy 2>&1 | cat").stdout == "1\n2\n3\n4\n"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_fails_the_command(bash):
    bash.program("mypy", "echo lost")
    done = bash("mypy >/dev/full")
    assert done.returncode == 1
    assert "could not be written" in done.stderr


def test_a_repaired_check_does_not_let_the_committed_fault_be_pushed(bash, project):
    project.commit({"old.py": "x=1\n", "b.py": ""})
    project.git("clone", "-q", "--bare", ".", "../remote.git")
    project.git("remote", "add", "-f", "origin", "../remote.git")
    project.commit({"b.py": "x = 1\n"})
    project.write({"b.py": "x=2\n"})
    # No push would bring these two faults: one is there already, and one is not committed.
    assert bash("ruff format --check old.py b.py && git push origin main:topic").returncode == 0

    for name, then, is_pushed in (
        ("c.py", "git push origin main", False),
        ("d.py", "git commit -qam Fix && git push origin main", True),
        ("e.py", "git push origin main; git push origin main", True),
        ("f.py", 'cd .. && git -C "$OLDPWD" push origin main', False),
    ):
        project.commit({name: "x=1\n"})
        done = bash(f"ruff format --check {name} && echo passed && {then}")
        assert (done.returncode, "passed\n" in done.stdout) == (int(not is_pushed), True)
        assert (f"fix to {name}" in done.stderr) == (name != "d.py")
        there = project.git("-C", "../remote.git", "rev-parse", "main")
        assert (there == project.git("rev-parse", "main")) == is_pushed


@pytest.mark.parametrize("size", [10, held_output.MAX_BYTES + 2**19])
def test_a_failure_that_could_not_be_held_back_is_said_to_be_over(bash, size):
    stale(bash)
    bash.program("mypy", f"grep -q good made || {{ yes | head -c {size}; echo is stale; exit 4; }}")
    done = bash("mypy")
    assert done.returncode == 0
    assert ("is stale" in done.stdout) == ("now passes" in done.stderr) == (size > 10)


PROGRAM = """package main

import "os"

func main() {
	file, _ := os.OpenFile("../ran", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	fmt.Fprintln(file, os.Args[1:], os.Getenv("DETOUR_UNIT") == "")
	file.ReadFrom(os.Stdin)
	println("main.go:1:1: undefined: strings")
	os.Exit(1)
}
"""


@pytest.mark.long
def test_go_run_has_its_build_repaired_and_its_program_run_once_and_bare(shell, monkeypatch):
    use_go(monkeypatch)
    project = shell.project.write({"go.mod": module(), "main.go": PROGRAM})
    first, second = (shell(f"echo fed | go run . {word}") for word in ("a", "b"))
    assert project.read("../ran") == "[a] true\nfed\n[b] true\nfed\n"
    assert first.stderr.startswith("detour: import-fix changed main.go: ")
    assert (second.returncode, "detour" in second.stderr) == (1, False)


@pytest.mark.long
def test_go_run_that_cannot_be_built_says_so_once(bash, monkeypatch):
    use_go(monkeypatch)
    bash.project.write({"go.mod": module(), "main.go": "package main\nfunc main() { Absent() }\n"})
    done, bare = (bash(f"DETOUR_OFF={off} go run .") for off in (0, 1))
    assert (done.returncode, done.stdout, done.stderr) == (1, bare.stdout, bare.stderr)


@pytest.mark.parametrize("line", ["go run -exec env . a", "go -C . run --exec=env ."])
def test_go_run_with_its_own_launcher_is_not_built_first(bash, line):
    bash.program("go", 'echo "$*" >>../ran; echo a.go:1:1: bad >&2; exit 1')
    assert bash(line).returncode == 1
    assert bash.project.read("../ran") == line.removeprefix("go ") + "\n"
