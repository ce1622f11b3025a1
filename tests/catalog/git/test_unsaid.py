"""Failures whose cause git leaves out, and commands that it leaves half done."""

import pytest

from support.agents import Agent
from support.remotes import Team, race_the_next_fetch, run, subjects

UNLOCK = "lock-removal"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.mark.parametrize(
    ("lock", "command", "proof", "shown"),
    [
        ("index", "git stash", "stash list --format=%gd", "stash@{0}"),
        ("refs/stash", "git stash", "stash list --format=%gd", "stash@{0}"),
        ("config", "git remote add mirror ../remote.git", "remote", "mirror\norigin"),
        ("HEAD", "git switch -c spike && git tag done", "describe --all", "tags/done"),
        ("config", "git checkout -b spike origin/main", "rev-parse --abbrev-ref @{u}", "origin/main"),
        ("config", "git branch -m trunk", "config branch.trunk.remote", "origin"),
    ],
)  # fmt: skip
def test_after_the_lock_the_command_is_done_once(team, lock, command, proof, shown):
    team.ours.write({"notes.txt": "mine\n", f".git/{lock}.lock": ""})
    assert run(team.ours, command, allow=UNLOCK)["status"] == "REPAIRED"
    assert team.ours.git(*proof.split()) == shown


@pytest.mark.parametrize("command", ["pull --rebase", "cherry-pick origin/main"])
def test_an_operation_that_could_not_move_its_branch_is_continued(team, command):
    team.diverge()
    team.ours.git("fetch")
    team.ours.write({".git/refs/heads/main.lock": ""})
    assert run(team.ours, "git", *command.split(), allow=UNLOCK)["status"] == "REPAIRED"
    assert sorted(subjects(team.ours, "main")) == ["Ours", "Start", "Theirs"]
    assert team.ours.git("status", "--short", "--branch").startswith("## main")


@pytest.mark.parametrize("command", ["merge -m 'Theirs\n\n#12 is why'", "cherry-pick"])
def test_a_continued_commit_keeps_its_message_and_is_signed(team, command):
    team.theirs.write({"theirs.txt": "theirs\n"}).git("add", ".")
    team.theirs.git("commit", "-m", "Theirs\n\n#12 is why")
    team.theirs.git("push")
    team.ours.commit({"ours.txt": "ours\n"})
    team.ours.git("fetch")
    signer = "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED ' >&2; echo by $3\n"
    team.ours.write({".git/refs/heads/main.lock": "", ".git/sign": signer})
    (team.ours / ".git/sign").chmod(0o755)
    team.ours.git("config", "gpg.program", str(team.ours / ".git/sign"))

    line = f"git {command} -SKEY origin/main"
    assert run(team.ours, line, allow=UNLOCK)["status"] == "REPAIRED"
    assert team.ours.git("cat-file", "-p", "HEAD").endswith("gpgsig by KEY\n\nTheirs\n\n#12 is why")


def test_an_edit_that_cannot_be_carried_over_is_hidden_again(team):
    team.they_push({"notes.txt": "theirs\n"})
    team.ours.write({"notes.txt": "secret\n"}).git("update-index", "--skip-worktree", "notes.txt")
    advised = Agent("claude", team.ours).run("git pull").partition("\n`")[2].partition("`")[0]
    done = team.ours.call("sh", "-c", advised)
    assert done.returncode == 1 and "conflicts" in done.stderr
    assert team.ours.read("notes.txt") == "secret\n" and team.ours.git("status", "--short") == ""


def test_a_popped_stash_is_neither_applied_twice_nor_dropped_unseen(team):
    team.ours.write({"notes.txt": "mine\n"}).git("stash")
    team.ours.write({".git/refs/stash.lock": ""})
    assert "`git stash drop`" in run(team.ours, "git", "stash", "pop", allow=UNLOCK)["handoff"]
    assert team.ours.read("notes.txt") == "mine\n" and team.ours.git("stash", "list")


def test_a_lock_that_merely_lies_there_is_not_blamed(team):
    team.ours.write({".git/index.lock": ""})
    assert run(team.ours, "git", "stash", "drop")["steps"][0]["kind"] == "unknown"


def test_a_raced_fetch_is_repeated_unasked(team):
    race_the_next_fetch(team)
    assert run(team.ours, "git", "pull")["status"] == "REPAIRED"
    assert team.ours.git("rev-parse", "HEAD") == team.remote.git("rev-parse", "main")


@pytest.mark.parametrize("command", ["switch mian", "push --frce", "pull origin mian"])
def test_a_typo_on_a_detached_head_makes_no_branch(team, command):
    team.ours.git("switch", "-q", "--detach")
    assert run(team.ours, "git", *command.split(), yes=True)["status"] == "FAILED"
    assert team.ours.git("branch", "--list", "rescue/*") == ""


def test_markers_that_stop_another_tool_are_resolved_and_not_committed(team):
    team.they_push({"about.py": '__version__ = "1.0.0"\n'})
    team.ours.git("pull")
    team.they_push({"about.py": '__version__ = "1.1.0"\n'})
    head = team.ours.commit({"about.py": '__version__ = "1.0.1"\n', "test_b.py": "assert 0\n"})
    team.ours.call("git", "pull", "--no-rebase")

    assert run(team.ours, "git ls-files; python test_b.py")["steps"][0]["kind"] == "unknown"
    assert "conflict" in Agent("claude", team.ours).run("python about.py")
    assert run(team.ours, "python", "about.py", yes=True)["status"] == "REPAIRED"
    assert team.ours.read("about.py") == '__version__ = "1.1.0"\n'
    assert team.ours.git("rev-parse", "HEAD") == head and (team.ours / ".git/MERGE_HEAD").exists()


def test_a_filter_finds_its_key_during_a_rebase(team):
    cipher = 'test -e "$(git rev-parse --git-dir)/vault/key" && tr a-z n-za-m'
    for key, value in {"clean": cipher, "smudge": cipher, "required": "true"}.items():
        team.ours.git("config", f"filter.vault.{key}", value)
    team.ours.write({".git/vault/key": "k", ".gitattributes": "*.secret filter=vault\n"})
    team.ours.commit({"db.secret": "plain\n", "about.py": '__version__ = "2.0.0"\n'})
    team.ours.git("push")
    team.theirs.git("pull")
    team.they_push({"about.py": '__version__ = "2.1.0"\n'})
    team.ours.commit({"about.py": '__version__ = "2.0.1"\n', "mine.txt": "mine\n"})

    assert run(team.ours, "git", "push", allow="upstream-sync")["status"] == "REPAIRED"
    assert (team.ours.read("db.secret"), team.ours.read(".git/vault/key")) == ("plain\n", "k")
    assert team.remote.git("show", "main:db.secret") == "cynva"
