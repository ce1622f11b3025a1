"""A person's interactive shell, set up as `detour install shell` does it."""

import os
import shutil
import time
from pathlib import Path

import pytest

from detour.host import held_output
from detour.shell import setup
from support import lacks, needs, wait_until
from support.terminal import Terminal

PROMPTS = {
    "bash": (".bashrc", "PS1='ready> '\n"),
    "zsh": (".zshrc", "PS1='ready> '\n"),
    "fish": (".config/fish/config.fish", "function fish_prompt; echo 'ready> '; end\n"),
}


class Person(Terminal):
    def enter(self, keys, then):
        self.screen = b""
        self.type(keys)
        self.expect(then)


@pytest.fixture
def open_terminal(shell, project, monkeypatch):
    name, text = PROMPTS[shell.name]
    start_up = Path.home() / name
    start_up.parent.mkdir(parents=True, exist_ok=True)
    # Or fish would start a job of its own to make these.
    (Path.home() / ".local/share/fish/generated_completions").mkdir(parents=True)
    monkeypatch.setenv("SHELL", shell.argv[0])

    def opened(more="", env=None):
        start_up.write_text(text + more)
        setup.plan_install().carry_out()
        person = Person([shell.argv[0], "-i"], project.root, env)
        person.expect("ready>")
        return person

    return opened


def test_it_streams_and_asks(shell, open_terminal, project):
    shell.configure('[detours.make-it]\nmatch = "not made"\nfix = "touch made"')
    shell.program("mypy", "[ -t 1 ] && [ -e made ] && echo all well || { echo not made; exit 1; }")
    with open_terminal() as person:
        person.enter("mypy\r", "[y/N]")
        assert b"not made" in person.screen
        person.enter("y\r", "make-it changed made")
        assert b"all well" in person.screen


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs /proc")
def test_a_fix_is_named_behind_grep(shell, open_terminal):
    shell.configure('yes = true\n[detours.make-it]\nmatch = "No such"\nfix = "touch made"')
    shell.program("mypy", "cat made")
    with open_terminal() as person:
        person.enter("mypy 2>&1 | grep nothing\r", "make-it changed made")


def test_an_agents_terminal_is_not_asked(shell, open_terminal):
    shell.configure('[detours.make-it]\nmatch = "not made"\nfix = "touch made"')
    shell.program("mypy", "echo not made; exit 1")
    with open_terminal(env={"GEMINI_CLI": "1"}) as person:
        person.enter("mypy\r", "needs your consent")


def test_ctrl_c_ends_the_command_and_its_loop(shell, open_terminal, project):
    shell.program("mypy", "echo >> runs; echo working; exec sleep 60")
    # Fish goes on with a loop after any function that Ctrl-C has ended.
    loop = "mypy" if shell.name == "fish" else "for i in 1 2; do mypy; done"
    is_bash_3 = shell.name == "bash" and shell("echo $BASH_VERSION").stdout.startswith("3.")
    with open_terminal() as person:
        person.enter(f"{loop}\r", "working")
        person.enter("\x03", "ready>")
        person.enter(f"echo ended={shell.status}\r", "ended=1" if is_bash_3 else "ended=130")
    assert project.read("runs") == "\n"


def test_ctrl_z_stops_it_and_fg_goes_on(shell, open_terminal, project):
    shell.program("mypy", 'echo >> runs; echo working; read -r word; echo "got $word"')
    with open_terminal() as person:
        person.enter("mypy\r", "working")
        person.enter("\x1a", "ready>")
        person.enter("fg\r", "\n")
        wait_until(lambda: os.tcgetpgrp(person.master) != person.process.pid)
        person.enter("this\r", "got this")
        person.expect("ready>")
    assert project.read("runs") == "\n"


def test_a_pager_gets_its_keys(shell, open_terminal):
    shell.program("mypy", f"seq 100 500 | {needs('less')}; echo left the pager")
    with open_terminal(env={"LESS": ""}) as person:
        person.enter("mypy\r", "120")
        person.enter("G", "499")
        person.enter("q", "left the pager")


def test_a_debugger_can_be_used(shell, open_terminal, project):
    project.write({"test_a.py": "def test_a():\n    half = 21\n    assert not half\n"})
    with open_terminal() as person:
        person.enter("pytest -q --pdb\r", "(Pdb)")
        person.enter("p half * 200\r", "4200")
        person.enter("c\r", "1 failed")
        person.expect("ready>")
        assert b"detour" not in person.screen


def test_tab_completion_keeps_working(shell, open_terminal, project):
    project.commit({"some_folder/a": ""})
    project.git("branch", "a-long-name")
    prefix = Path(shutil.which("git")).resolve().parents[1]
    script = prefix / "share/bash-completion/completions/git"
    if shell.name == "bash" and not script.exists():
        lacks("git's completion for bash")
    more = {"bash": f". {script}\n", "zsh": "autoload compinit; compinit -uD\n", "fish": ""}
    with open_terminal(more[shell.name]) as person:
        person.enter("git switch a-lo\t", "ng-name")
        person.enter("\r", "Switched to branch")
        person.expect("ready>")
        person.enter("cd some_f\t", "older")


def test_a_server_can_be_put_in_the_background(shell, open_terminal, project):
    shell.program("npm", "until [ -e go ]; do sleep 0.02; done; echo served")
    shell.program("mypy", 'echo "marked ${DETOUR_UNIT:+yes}"')
    with open_terminal() as person:
        person.enter("npm start &\r", "ready>")
        person.enter("mypy\r", "marked yes")
        project.write({"go": ""})
        person.expect("served")


def test_an_endless_command_streams_into_a_function(shell, open_terminal):
    shell.program("npm", "echo ready$((6 * 7)); until [ -e go ]; do sleep 0.02; done; echo served")
    is_fish = shell.name == "fish"
    own = "function pass; cat; end\nfunction serve; npm start &; end\n"
    with open_terminal(own if is_fish else "pass() { cat; }\nserve() { npm start & }\n") as person:
        person.enter("cd ..; cd -; npm start | pass\r", "ready42")
        person.enter("\x03", "ready>")
        person.enter("serve\r", "ready42")
        person.enter("touch go\r", "served")


def test_redirected_it_can_still_ask(shell, open_terminal):
    shell.program("pip", 'printf "Proceed (Y/n)? "; read -r word </dev/tty; echo "got $word"')
    with open_terminal() as person:
        began = time.monotonic()
        person.enter("pip uninstall a 2>&1 | cat\r", "(Y/n)?")
        assert time.monotonic() - began < held_output.SECONDS
        person.enter("this\r", "got this")
        shell.program("pip", "echo asking$((6 * 7)) >/dev/tty; head -1 </dev/tty | tr a-z A-Z")
        person.enter("echo | pip uninstall a 2>&1 | cat\r", "asking42")
        person.enter("that\r", "THAT")
