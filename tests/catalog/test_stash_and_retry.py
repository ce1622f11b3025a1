import random
import shlex

import pytest

from support import DETOUR
from support.remotes import TEN_LINES, Team, hook, run, state, subjects

MINE = TEN_LINES.replace("line 9", "mine")


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.they_push({"shared.txt": TEN_LINES.replace("line 0", "theirs")})
    return team


@pytest.mark.parametrize("command", ["pull", "pull --rebase", "switch --detach origin/main"])
def test_changes_are_set_aside_and_brought_back(team, command):
    team.ours.git("fetch", "-q")
    team.ours.write({"notes.txt": "older\n"}).git("stash")
    team.ours.write({"notes.txt": "staged\n"}).git("add", "notes.txt")
    status = team.ours.write({"shared.txt": MINE, "new": "new\n"}).git("status", "--short")

    assert run(team.ours, "git", *command.split(), yes=True)["status"] == "REPAIRED"

    assert team.ours.read("shared.txt") == MINE.replace("line 0", "theirs")
    assert team.ours.git("status", "--short") == status
    assert len(team.ours.git("stash", "list").splitlines()) == 1


def test_what_a_filter_strips_and_the_mode_survive(team):
    team.ours.git("config", "filter.strip.clean", "grep -v output")
    files = {".git/info/attributes": "notes.txt filter=strip\n", "shared.txt": MINE}
    team.ours.write({**files, "notes.txt": b"edited\r\noutput\r\n"})
    (team.ours / "notes.txt").chmod(0o600)
    before = team.ours.snapshot()["notes.txt"]

    assert run(team.ours, "git", "pull", yes=True)["status"] == "REPAIRED"
    assert team.ours.snapshot()["notes.txt"] == before


@pytest.mark.parametrize("how", ["--ff", "--rebase"])
def test_changes_that_would_conflict_are_not_touched(team, how):
    before = state(team.ours.write({"shared.txt": TEN_LINES.replace("line 0", "mine")}))
    result = run(team.ours, "git", "pull", how, yes=True)
    assert (result["status"], state(team.ours)) == ("FAILED", before)
    assert "shared.txt" in result["handoff"]


def test_a_conflict_that_could_not_be_foreseen_keeps_the_stash_and_says_so(team):
    team.ours.write({"shared.txt": TEN_LINES.replace("line 0", "mine")})

    result = run(team.ours, "git", "pull", "--rebase", "../theirs", "main", yes=True)

    assert result["status"] != "REPAIRED"
    assert "safe in stash@{0}" in result["handoff"]
    assert team.ours.git("show", "stash:shared.txt").startswith("mine")
    assert "<<<" not in team.ours.read("shared.txt")


def test_changes_come_back_when_the_command_fails_again(team):
    before = state(team.ours.write({"shared.txt": MINE}))
    assert run(team.ours, "git", "pull", "--rebase", "../nowhere", yes=True)["status"] == "FAILED"
    assert state(team.ours) == before


def test_changes_wait_in_the_stash_while_the_command_is_stopped_at_a_conflict(team):
    team.ours.commit({"shared.txt": TEN_LINES.replace("line 0", "ours")})
    team.ours.write({"notes.txt": "mine\n"})
    assert "would stop at a conflict" in run(team.ours, "git pull --rebase", yes=True)["handoff"]

    unforeseen = run(team.ours, "git pull --rebase ../theirs main", yes=True)
    assert "safe in stash@{0}" in unforeseen["handoff"]

    team.ours.git("rebase", "--abort")
    team.ours.detour("undo")

    assert team.ours.read("notes.txt") == "mine\n"


def test_later_commands_never_run_without_the_changes(team):
    team.ours.write({"shared.txt": MINE})
    result = run(team.ours, "git pull && git commit --allow-empty -am Mine", yes=True)
    assert (result["status"], subjects(team.ours)) == ("FAILED", ["Start"])


def test_undo_after_a_kill_brings_the_changes_back(team):
    team.ours.write({"shared.txt": MINE})
    hook(team.ours, "post-merge", "kill -KILL $(cat .git/detour-pid)")
    team.ours.call("sh", "-c", "echo $$ > .git/detour-pid; exec detour run --yes -- git pull")
    assert "mine" not in team.ours.read("shared.txt")

    assert team.ours.detour("undo").returncode == 0

    assert team.ours.read("shared.txt") == MINE.replace("line 0", "theirs")
    assert team.ours.git("stash", "list") == ""


def test_a_finished_stash_leaves_nothing_to_undo(team):
    assert run(team.ours.write({"shared.txt": MINE}), "git", "pull", yes=True)["exit_code"] == 0
    assert team.ours.json("undo")["error_type"] == "NOTHING_TO_UNDO"


def test_a_file_that_git_cannot_stash_is_named(team):
    team.ours.write({"shared.txt": MINE, "later.txt": "new\n"}).git("add", "-N", "later.txt")
    assert "cannot stash later.txt" in run(team.ours, "git", "pull", yes=True)["handoff"]


def test_the_folder_that_the_user_is_in_is_not_stashed_away(team):
    team.ours.write({"shared.txt": MINE, "new/file": "new\n"}).git("add", "new")
    script = f"{shlex.quote(DETOUR)} run --yes -- git pull && cat file"
    assert team.ours.call("sh", "-c", script, cwd="new").stdout.endswith("new\n")


EDITS = (
    "echo $$ >> a",
    "printf 'x\\r\\n' > 'b é'",
    "rm a",
    "chmod +x a",
    "git rm -qf --cached a",
    "git mv a moved",
    "rm a; mkdir a; echo 1 > a/inner",
    "rm -r d; echo 1 > d",
    "rm 'b é'; ln -s a 'b é'",
    "echo $$ >> ./-new",
    "git add -A",
    "git add -A",
)


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_uncommitted_work_comes_back_exactly(team, seed):
    def work():
        files = {name: file for name, file in team.ours.snapshot().items() if name != "shared.txt"}
        listings = ("status --short", "diff --cached", "stash list")
        return files, [team.ours.git(*words.split()) for words in listings]

    team.ours.commit({"a": "1\n", "b é": "2\n", "d/c": "3\n"})
    team.ours.write({"notes.txt": "edited\n"})
    team.ours.call("sh", "-c", "; ".join(random.Random(seed).choices(EDITS, k=6)))
    before = work()

    result = run(team.ours, "git", "pull", "--rebase", yes=True)

    assert work() == before
    assert result["status"] == "REPAIRED" or "cannot stash" in result["handoff"]


def test_an_untracked_file_in_place_of_a_tracked_folder_is_not_lost(team):
    team.ours.commit({"d/c": "3\n"})
    team.ours.call("sh", "-c", "rm -r d; echo only copy > d")
    assert "cannot stash d" in run(team.ours, "git", "pull", "--rebase", yes=True)["handoff"]
    assert team.ours.read("d") == "only copy\n"
