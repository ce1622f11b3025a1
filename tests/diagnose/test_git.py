"""Each kind of git failure, provoked with the git on PATH, in English and in German."""

import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines
from detour.diagnose.screen import worth_reading

GH = frozenset({"gh-available", "gh-remote-eligible"})
START = """
edit() { echo "$2" > "$1"; git add "$1"; git commit -m "Edit $1"; }
hook() { printf '#!/bin/sh\\necho needs a ticket; exit 1\\n' > "$1"; chmod +x "$1"; }
git init --bare ../origin.git; git remote add origin ../origin.git
edit a 0; git push -u origin main
"""
BEHIND = "edit a theirs; git push; git reset --hard HEAD~;"
TOPIC = "git switch -c topic; edit a topic; git switch main;"
CONFLICTING = f"{TOPIC} edit a main;"
MERGING = f"{CONFLICTING} git merge topic;"
RESOLVED = f"{MERGING} echo both > a; git add a;"
ASIDE = "git switch -c topic; edit n topic; git switch main; echo mine > n;"

# The kind, the set-up, the failing command, and what a finding of that kind must hold.
CASES = [
    ("stale-index-lock", "touch .git/index.lock", "git add a", ".git/index.lock"),
    ("stale-ref-lock", "touch .git/refs/heads/main.lock", "git commit --allow-empty -m x", "main.lock"),
    ("stale-ref-lock", "touch .git/packed-refs.lock", "git pack-refs --all", "packed-refs.lock"),
    ("stale-ref-lock", "git branch b; touch .git/HEAD.lock", "git switch b", "HEAD.lock"),
    ("stale-config-lock", "touch .git/config.lock", "git config a.b c", ".git/config.lock"),
    ("stale-config-lock", "edit a 1; git push; touch .git/shallow.lock", "git fetch --depth=1", "shallow.lock"),
    ("broken-ref", f"{BEHIND} echo torn > .git/refs/remotes/origin/main; git -C ../origin.git branch new $(git -C ../origin.git commit-tree -m x main^{{tree}})", "git fetch", "origin/main"),
    ("tag-moved", f"git tag v1; {BEHIND} git -C ../origin.git tag v1 main", "git fetch --tags", "v1"),
    ("detached-head-rescue-branch", "git switch --detach", "git push", ""),
    ("detached-head-rescue-branch", "git switch --detach", "git pull", ""),
    ("detached-head-rescue-branch", "git switch --detach HEAD", "git commit -m x", ""),
    ("unknown", "edit a 1", "git checkout HEAD~ && git tag -d nope", ""),
    ("push-non-fast-forward", f"{BEHIND} edit b 1", "git push", "main"),
    ("push-non-fast-forward", f"{BEHIND} edit b 1", "git push --porcelain", "main"),
    ("unknown", f"{BEHIND} edit b 1; git switch -c other", "git fetch origin main:main", ""),
    ("divergent-branches", f"{BEHIND} edit b 1", "git pull", ""),
    ("divergent-branches", CONFLICTING, "git merge --ff-only topic", ""),
    ("merge-conflict", CONFLICTING, "git merge topic", "a"),
    ("merge-conflict", CONFLICTING, "git rebase topic", "a"),
    ("merge-conflict", f"{TOPIC} git rm a; git commit -m Drop", "git cherry-pick topic", "a"),
    ("merge-conflict", "edit a 1; edit a 2", "git revert HEAD~", "a"),
    ("merge-conflict", MERGING, "git pull", ""),
    ("merge-conflict", MERGING, "git checkout topic", ""),
    ("merge-conflict", MERGING, "git stash", "a"),
    ("merge-conflict", f"{CONFLICTING} git rebase topic", "git rebase --continue", ""),
    ("merge-conflict", "echo 1 > a; git stash; edit a 2", "git stash pop", "a"),
    ("operation-in-progress", RESOLVED, "git merge topic", ""),
    ("operation-in-progress", RESOLVED, "git switch topic", ""),
    ("operation-in-progress", RESOLVED, "git commit -m x a", ""),
    ("operation-in-progress", f"{CONFLICTING} git rebase topic", "git rebase topic", ""),
    ("local-changes-overwritten", f"{TOPIC} echo mine > a", "git switch topic", "a"),
    ("local-changes-overwritten", f"{TOPIC} echo mine > a", "git merge topic", "a"),
    ("local-changes-overwritten", f"{TOPIC} echo mine > a", "git rebase topic", ""),
    ("local-changes-overwritten", f"{TOPIC} echo mine > a; git add a", "git cherry-pick topic", ""),
    ("local-changes-overwritten", "echo 1 > a; git stash; echo 2 > a", "git stash pop", "a"),
    ("untracked-files-overwritten", ASIDE, "git switch topic", "n"),
    ("untracked-files-overwritten", ASIDE, "git merge topic", "n"),
    ("untracked-files-overwritten", "echo 1 > n; git stash -u; echo 2 > n", "git stash pop", ""),
    ("no-upstream-branch", "git switch -c new", "git push", "new"),
    ("no-upstream-branch", "git switch -c new", "git rebase", ""),
    ("hook-rejected", "hook ../origin.git/hooks/update; edit a 1", "git push --porcelain", ""),
    ("upstream-name-mismatch", "git switch -c new --track origin/main", "git push", ""),
    ("ref-name-conflict", "git branch fix", "git branch fix/login", "fix"),
    ("ref-name-conflict", "git push origin main:fix", "git push origin main:fix/login", ""),
    ("ref-name-conflict", "git push origin main:fix; git -C ../origin.git branch -m fix fix/login", "git fetch", ""),
    ("identity-unknown", "git config user.name ''", "git commit --allow-empty -m x", ""),
    ("dubious-ownership", "", "GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git status", ""),
    ("repository-not-found", "", "git fetch upstream", "upstream"),
    ("repository-not-found", "", "git clone ../nope", ""),
    ("remote-ref-missing", "", "git fetch origin nope", "nope"),
    ("remote-ref-missing", "", "git clone -b nope ../origin.git ../copy", "nope"),
    ("remote-ref-missing", "", "git push origin --delete nope", "nope"),
    ("remote-ref-missing", "git config branch.main.merge refs/heads/gone", "git pull", ""),
    ("unrelated-histories", "git switch --orphan new; edit b 1", "git merge main", ""),
    ("file-too-large", "git -C ../origin.git config receive.maxInputSize 9; edit a 1", "git push", ""),
    ("hook-rejected", "hook ../origin.git/hooks/update; edit a 1", "git push", ""),
    ("hook-rejected", "hook .git/hooks/pre-push; edit a 1", "git push", ""),
    ("hook-rejected", f"{CONFLICTING} hook .git/hooks/pre-rebase", "git rebase topic", ""),
    ("nothing-to-commit", "", "git commit -m x", ""),
    ("nothing-to-commit", "echo 1 > a", "git commit -m x", ""),
    ("unknown", "", "git status && false", ""),
    ("not-a-repository", "rm -rf .git", "git log", ""),
    ("branch-already-exists", "", "git switch -c main", "main"),
    ("branch-checked-out-elsewhere", "git worktree add ../second", "git switch second", "second"),
    ("branch-checked-out-elsewhere", "git worktree add ../second", "git branch -D second", "second"),
    ("signing-failed", "git config gpg.program false", "git tag -s v1 -m One", ""),
    ("signing-failed", "git config gpg.format ssh", "git commit -S --allow-empty -m x", ""),
    ("unknown", "", "git push origin nope", ""),
]  # fmt: skip


@pytest.fixture(params=["en", "de"])
def provoke(request, project, monkeypatch):
    """Where git has no German catalog, both runs are in English."""
    monkeypatch.setenv("LANGUAGE", request.param)
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(setup, command):
        project.call("sh", "-c", START + setup)
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"], cwd=project.root, stdout=subprocess.PIPE
        )
        assert done.returncode, done.stdout
        return Failure(done.stdout.decode(), command, done.returncode)

    return run


@pytest.mark.parametrize(("kind", "setup", "command", "evidence"), CASES)
def test_names_the_kind(provoke, kind, setup, command, evidence):
    failure = provoke(setup, command)
    diagnosis = diagnose(failure)
    assert diagnosis.kind == kind, failure.output
    if kind != "unknown":
        own = [each for each in diagnosis.findings if each.kind == kind]
        assert any(each.path.endswith(evidence) or each.name.endswith(evidence) for each in own)
        assert worth_reading(failure.output, command)
        assert diagnose(failure._replace(command="cat old.log", exit_code=0)).findings == ()


def test_a_merge_that_cannot_lock_the_index_is_no_conflict(provoke):
    failure = provoke(f"{CONFLICTING} touch .git/index.lock", "git merge topic")
    assert diagnose(failure).kind in ("stale-index-lock", "unknown")  # as each git words it


def test_the_cause_names_the_files_in_the_way(provoke):
    failure = provoke(ASIDE, "git switch topic")
    assert cause_lines(failure, diagnose(failure), 500)[0].endswith(" n")


class Refuser(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def refuser():
    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("login", "status", "facts", "kind"),
    [
        ("", 401, GH, "auth-failed"),
        ("me:wrong@", 401, GH, "auth-failed"),
        ("", 403, GH, "push-forbidden-github-cli"),
        ("", 403, frozenset({"gh-available"}), "unknown"),
        ("", 404, GH, "repository-not-found"),
        ("", 500, GH, "unknown"),
    ],
)
def test_http_refusals(provoke, refuser, login, status, facts, kind):
    failure = provoke("", f"git push http://{login}{refuser}/{status}/app.git main")
    assert diagnose(failure._replace(facts=facts)).kind == kind, failure.output


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_closed_port(provoke, scheme):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        failure = provoke("", f"git fetch {scheme}://127.0.0.1:{unused.getsockname()[1]}/app.git")
    assert diagnose(failure).kind == "host-unreachable", failure.output
