"""For a provoked failure of every kind, all doors give one next command, and it works.

Where only a hosting service can refuse, a hook or an ssh of the test's own says its words.
"""

import asyncio
import io
import json
import re
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

import detour
from detour.agents.clients import agent_named
from detour.agents.events import read_event
from detour.agents.main import respond
from detour.cli import explain, status
from detour.cli.main import parser_for
from detour.core.kinds import KINDS
from detour.mcp.server import Tools
from detour.text import say
from detour.web.notices import Cards
from support import needs
from support.agents import command_payload
from support.drift import django_shop, pyproject
from support.remotes import Team, https_host, log_in_to_gh, race_the_next_fetch
from support.wheels import Index, activate, make_venv

HELPERS = """
edit() { echo "$2" > "$1"; git add "$1"; git commit -qm "Edit $1"; }
script() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\\n%s\\n' "$2" > "$1"; chmod +x "$1"; }
refuse() { script ../remote.git/hooks/pre-receive "echo '$1'; exit 1"; edit a 1; }
ssh_says() { script ../ssh "echo '$1' >&2; exit 255"; git config core.sshCommand ../ssh
    git config ssh.variant simple; git remote set-url origin host.invalid:r.git; }
"""
THEIRS = "(cd ../theirs; sed -i 1s/0/00/ shared.txt; git commit -qam Theirs; git push -q);"
TOPIC = "git switch -qc topic; edit a topic; git switch -q main;"
VERSIONS = (
    "v() { edit v.py \"__version__ = '$1'\"; }; v 1.0; git switch -qc topic; v 1.2;"
    " git switch -q main; v 1.1;"
)
UNTYPED = "echo 'def name(): return \"a\"' > a.py"
FIXTURE = (
    "printf 'import pytest\\n\\n\\n@pytest.fixture\\ndef number():\\n    return 1\\n'"
    " > conftest.py; printf 'def test_a(numbre):\\n    assert numbre\\n' > test_a.py"
)
PORT = "import socket as s; a = s.create_server(('127.0.0.1', 0)); s.create_server(a.getsockname())"


class Case(NamedTuple):
    setup: str
    command: str
    next: str | None = None  # with ID for the notice's
    then: str = ""  # what passes afterwards, if not the command itself
    prepare: str = ""  # a function of the scene

    @property
    def is_locked(self):
        return ".lock;" in f"{self.setup};" and "touch" in self.setup


CASES = {
    "stale-index-lock": Case("echo 1 > notes.txt; touch .git/index.lock", "git stash", "detour fix ID"),
    "stale-ref-lock": Case("touch .git/refs/heads/b.lock", "git branch b", "detour fix ID"),
    "stale-config-lock": Case("touch .git/config.lock", "git config a.b c", "detour fix ID"),
    "detached-head-rescue-branch": Case("git switch -q --detach", "git push", "detour fix ID --yes", "git symbolic-ref HEAD"),
    "push-non-fast-forward": Case(f"{THEIRS} edit a 1", "git push", "detour fix ID --allow upstream-sync"),
    "divergent-branches": Case(f"{THEIRS} edit a 1", "git pull", "detour fix ID --allow upstream-sync"),
    "push-forbidden-github-cli": Case("git config --global credential.helper '!echo username=a; echo password=b; :'", "git fetch", "git -c credential.helper= -c 'credential.helper=!gh auth git-credential' fetch", "true", "gh_host"),
    "auth-failed": Case("", "git fetch", "gh auth setup-git && git fetch", prepare="gh_host"),
    "ref-name-conflict": Case("git push -q origin main:fix; git -C ../remote.git branch -m fix fix/a", "git fetch", "detour run --allow prune-remote -- git fetch"),
    "broken-ref": Case(f"{THEIRS} echo torn > .git/refs/remotes/origin/main", "git fetch", 'rm -f "$(git rev-parse --git-path refs/remotes/origin/main)" && git update-ref -d refs/remotes/origin/main && git fetch'),
    "tag-moved": Case(f"git tag v1; {THEIRS} git -C ../remote.git tag v1 main", "git pull --tags", "git pull --no-tags", "grep -q 00 shared.txt"),
    "fetch-race": Case("", "git pull", "git pull", prepare="race"),
    "merge-conflict": Case(VERSIONS, "git merge topic", "detour fix ID --yes"),
    "local-changes-overwritten": Case(f"{THEIRS} echo mine >> shared.txt", "git pull", "detour run --yes -- git pull", "grep -q 00 shared.txt && grep -q mine shared.txt"),
    "hidden-changes": Case(f"{THEIRS} echo mine >> shared.txt; git update-index --skip-worktree shared.txt", "git pull", "git update-index --no-skip-worktree -- shared.txt && detour run --yes -- git pull && git update-index --skip-worktree -- shared.txt || ! git update-index --skip-worktree -- shared.txt", "grep -q 00 shared.txt && grep -q mine shared.txt && git diff --quiet"),
    "no-upstream-branch": Case("git switch -qc new", "git push", "git push --set-upstream origin HEAD"),
    "upstream-name-mismatch": Case("git switch -qc new --track origin/main", "git push", "git push origin HEAD", "git rev-parse origin/new"),
    "missing-import": Case("echo 'print(os.sep)' > a.py", "python a.py", "detour fix ID"),
    "missing-fixture": Case(FIXTURE, "pytest -q", "detour fix ID --yes"),
    "lint-errors": Case("echo x=1 > a.py", "ruff format --check", "detour fix ID"),
    "type-errors": Case(UNTYPED, "mypy --disallow-untyped-defs a.py", "detour fix ID"),
    "missing-dependency": Case("echo 'import six' > a.py", "python a.py", "detour fix ID --yes", prepare="bare_venv"),
    "stale-lock": Case("uv lock -q; sed -i 's/six/toolz/' pyproject.toml", "uv lock --check", "detour fix ID --yes", prepare="index"),
    "command-not-found": Case("script node_modules/.bin/tidy-up true; echo {} > package.json", "tidy-up -q", "node_modules/.bin/tidy-up -q", "true"),
    "wrong-directory": Case("mkdir app; echo pass > app/main.py", "python main.py", "cd app && python main.py", "true"),
    "zsh-syntax": Case("", "grep -r notes . --include=*.txt", "grep -r notes . '--include=*.txt'", "true", "zsh"),
    "gnu-only-option": Case("", "cat -A notes.txt", "cat -vet notes.txt", "true", "bsd"),
    "unknown": Case("echo 'def test_a(): assert __import__(\"os\").path.exists(\"a\")' > test_a.py", "pytest -q", "pytest test_a.py::test_a", "true", "failing_test"),
    # With no one command to give, the advice's own commands are run.
    "disk-full": Case("script save 'echo \"cp: error writing b: No space left on device\"; exit 1'", "./save"),
    "sandbox-denied": Case("script save 'echo \"touch: cannot touch b: Read-only file system\"; exit 1'", "./save"),
    "developer-tools-missing": Case("script cc 'echo xcrun: error: invalid active developer path /x; exit 1'", "./cc"),
    "login-expired": Case("", "gh pr list -R a/b", prepare="gh"),
    "port-in-use": Case("", shlex.join(["python", "-c", PORT])),
    "secret-push-protection": Case("refuse 'GH009: Secrets detected'", "git push"),
    "file-too-large": Case("refuse 'error: GH001: Large files detected'", "git push"),
    "protected-branch": Case("refuse 'error: GH006: Protected branch update failed'", "git push"),
    "hook-rejected": Case("refuse 'needs a ticket'", "git push"),
    "host-key-unverified": Case("ssh_says 'Host key verification failed.'", "git fetch"),
    "host-unreachable": Case("ssh_says 'ssh: Could not resolve hostname host.invalid'", "git fetch"),
    "dubious-ownership": Case("", "GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git status"),
    "operation-in-progress": Case(f"{TOPIC} edit b 1; git merge -q --no-commit topic", "git switch topic"),
    "untracked-files-overwritten": Case(f"{TOPIC} echo mine > a", "git switch topic"),
    "unrelated-histories": Case("git switch -q --orphan new; edit b 1", "git merge main"),
    "identity-unknown": Case("git config user.name ''", "git commit --allow-empty -m x"),
    "signing-failed": Case("git config gpg.program false", "git tag -s v1 -m One"),
    "branch-checked-out-elsewhere": Case("git worktree add -q ../second", "git switch second"),
    "branch-already-exists": Case("git branch fresh", "git switch -c fresh"),
    "repository-not-found": Case("", "git fetch upstream"),
    "remote-ref-missing": Case("", "git fetch origin nope"),
    "not-a-repository": Case("rm -rf .git", "git log"),
    "nothing-to-commit": Case("", "git commit -m x"),
    "hook-modified-files": Case("script hooks 'printf \"f....Failed\\n- hook id: f\\n- files were modified by this hook\\n\"; exit 1'", "./hooks"),
    "auto-gc-retry": Case("script save 'echo Auto packing the repository; exit 1'", "./save"),
}  # fmt: skip
# No output names these, so only a run finds them.
OF_THE_CHECKOUT = {
    "unprepared-checkout": Case("git config --global protocol.file.allow always; git submodule add -q ../remote.git lib; git commit -qm Add; git submodule deinit -q --all", "cat lib/notes.txt", "detour fix ID --yes"),
    "stale-environment": Case("uv pip install -q -p .venv six==1.0; echo six==2.0 > requirements.txt; rm pyproject.toml; echo 'from six import NEW' > a.py", "python a.py", "detour fix ID --allow env-sync", prepare="bare_venv"),
    "uninstalled-dependency": Case("uv pip install -q -p .venv toolz; echo 'import importlib.util as u; u.find_spec(\"six\") or exit(\"No back end: six\")' > a.py", "python a.py", "detour fix ID --yes", prepare="bare_venv"),
    "stale-migrations": Case("echo '    pages = models.IntegerField(null=True)' >> shop/models.py", "python manage.py makemigrations --check --noinput", "detour fix ID --yes", prepare="django"),
}  # fmt: skip
OF_A_FLOW = {"behind-upstream"}  # no command fails with it; tests/engine/test_flows.py has it


class Scene:
    def __init__(self, folder, case, monkeypatch, home, stack):
        folder.mkdir()
        self.team, self.patch, self.home, self.stack = Team(folder), monkeypatch, home, stack
        self.project, self.shell, self.hooked = self.team.ours, ["sh", "-c"], lambda: None
        monkeypatch.chdir(self.project.root)
        monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
        if case.prepare:
            getattr(self, case.prepare)()
        self.project.call("sh", "-c", HELPERS + case.setup)

    def type(self, line):
        return self.project.call(*self.shell, f"exec 2>&1; {line}")

    def gh(self):
        needs("gh")
        self.patch.delenv("CI", raising=False)  # there gh asks for a token, and not for a login

    def gh_host(self):
        needs("gh")
        host, certificate = self.stack.enter_context(https_host(self.team.folder, "made-up"))
        self.patch.setenv("GIT_SSL_CAINFO", str(certificate))
        self.project.git("remote", "set-url", "origin", f"https://{host}/remote.git")
        log_in_to_gh(self.home, host, "made-up")

    def race(self):
        race_the_next_fetch(self.team)

    def index(self):
        needs("uv")
        index = Index(self.team.folder / "index", self.patch)
        index.add("six")
        index.add("six", "2.0", {"six/__init__.py": "NEW = 1\n"})
        index.add("toolz")
        self.project.write({"pyproject.toml": pyproject("six"), ".gitignore": ".venv\n"})

    def bare_venv(self):
        self.index()
        activate(make_venv(self.project / ".venv"), self.patch)

    def django(self):
        activate(Path(needs("migration-tools")).resolve().parents[1], self.patch)
        django_shop(self.project)

    def zsh(self):
        self.shell = [needs("zsh"), "-f", "-c"]

    def bsd(self):
        refusal = "echo 'cat: illegal option -- A' >&2; exit 1"
        self.project.write(
            {"../cat": f'#!/bin/sh\n[ $1 != -A ] || {{ {refusal}; }}\n/bin/cat "$@"'}
        )
        (self.team.folder / "cat").chmod(0o755)
        self.patch.setenv("PATH", str(self.team.folder), prepend=":")

    def failing_test(self):
        self.hooked = (self.project / "a").touch


def hook_says(scene, command, failed):
    payload = command_payload("claude", command, failed.stdout, failed.returncode)
    event = read_event(agent_named("claude"), payload | {"cwd": str(scene.project.root)})
    return reply["hookSpecificOutput"]["additionalContext"] if (reply := respond(event, [])) else ""


def listed_status():
    return status.execute(parser_for("status").parse_args([]))


def stored_doors(scene, command, output, code):
    """What `explain`, `status`, MCP and the page give, with the text that shows it."""
    root, tools = str(scene.project.root), Tools(str(scene.project.root), (), sync=False)
    flags = ["--command", command, "--exit-code", str(code)]

    def explained(as_json):
        scene.patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(output.encode())))
        return explain.execute(parser_for("explain").parse_args(flags + ["--json"] * as_json))

    by_mcp = asyncio.run(tools.explain(output, command, code)).structured_content
    yield (
        "explain",
        json.loads("".join(explained(True).pieces))["next_command"],
        explained(False).text,
    )
    yield "mcp explain", by_mcp["next_command"], None
    listed = listed_status()
    for notice in listed.data["notices"]:
        yield "status", notice["next_command"], listed.text
    for notice in asyncio.run(tools.status()).structured_content["notices"]:
        yield "mcp status", notice["next_command"], None
    for card in Cards().of(root):
        if not card["offer"]:  # or its button does what `detour fix` does
            line = card["to_copy"] and card["to_copy"].partition(" && ")[2]
            yield "page", shlex.split(line)[1] if line and line[:5] == "eval " else line, None


def doors_after(scene, result):
    [notice] = listed_status().data["notices"]
    yield "run", result["next_command"], result["handoff"]
    yield from stored_doors(scene, notice["command"], notice["plain_error"], result["exit_code"])


def assert_all_give(expected, doors):
    for door, command, text in doors:
        assert (command and re.sub(r"fix \w{7}\b", "fix ID", command)) == expected, door
        assert not (command and text) or command in text, door


def assert_it_works(scene, case, command):
    scene.hooked()
    command += " --allow lock-removal" * case.is_locked  # in place of the yes at a terminal
    for line in (command, case.then or case.command):
        done = scene.type(line)
        assert done.returncode == 0, f"{line}: {done.stdout}"


def test_every_kind_has_a_case():
    assert CASES.keys() | OF_THE_CHECKOUT.keys() | OF_A_FLOW == KINDS.keys()


@pytest.mark.parametrize("kind", CASES)
def test_every_door_gives_the_one_command_that_works(kind, tmp_path, monkeypatch, isolated):
    case = CASES[kind]
    with ExitStack() as stack:
        scene = Scene(tmp_path / "hooked", case, monkeypatch, isolated, stack)
        failed = scene.type(case.command)
        advice = hook_says(scene, case.command, failed)
        doors = list(stored_doors(scene, case.command, failed.stdout, failed.returncode))
        assert doors[0][2].startswith(f"{kind}: "), doors[0][2]
        assert_all_give(case.next, doors)
        if command := doors[0][1]:
            # The hook is silent on a test that simply fails.
            assert (f"`{command}`" in advice) != (kind == "unknown"), advice
            assert_it_works(scene, case, command)
            scene = Scene(tmp_path / "run", case, monkeypatch, isolated, stack)

        needs_a_shell = case.prepare == "zsh" or "=1" in case.command
        argv = [*scene.shell, case.command] if needs_a_shell else shlex.split(case.command)
        result = detour.run(argv, cwd=scene.project.root, quiet=True).as_json()
        if result["status"] in ("REPAIRED", "FIX_APPLIED"):
            assert KINDS[kind].safety == "auto"
            return
        assert result["steps"][0]["kind"] == kind
        assert_all_give(case.next, doors_after(scene, result))
        if case.next:
            assert_it_works(scene, case, result["next_command"])
            return
        for line in re.findall(r"`((?:git|df) [^`]*)`", say(f"kinds.{kind}.next")):
            done = scene.type(line.replace("REMOTE", "origin").replace("NAME", "fresh"))
            assert done.returncode in (0, 1) and "usage" not in done.stdout, line


@pytest.mark.parametrize("kind", OF_THE_CHECKOUT)
def test_every_door_gives_what_a_run_found(kind, tmp_path, monkeypatch, isolated):
    case = OF_THE_CHECKOUT[kind]
    scene = Scene(tmp_path / "run", case, monkeypatch, isolated, None)
    result = detour.run(shlex.split(case.command), cwd=scene.project.root, quiet=True).as_json()
    assert result["detours"][0]["routing"]["signature"]["type"] == kind.replace("-", "_"), result[
        "handoff"
    ]
    doors = list(doors_after(scene, result))
    assert_all_give(case.next, doors)
    assert doors[1][2].startswith(f"{kind}: "), doors[1][2]
    assert_it_works(scene, case, result["next_command"])


def test_explain_takes_no_command_from_a_notice_of_another_failure(project):
    project.write({"test_a.py": "def test_a(): assert 0\n"}).detour("run", "--", "pytest", "-q")
    output = "FAILED test_b.py::test_b - assert 0\n1 failed in 0.1s\n"
    answer = project.json("explain", "--command", "pytest -q", "--exit-code", "1", input=output)
    assert answer["next_command"] == "pytest test_b.py::test_b"
