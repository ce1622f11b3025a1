import random
import re
import shlex
from pathlib import Path

import pytest

from support import DETOUR, Project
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


def named_folder(result):
    return Path(re.search(r"safe in (/\S+/set-aside)", result["handoff"])[1])


def test_a_conflict_that_could_not_be_foreseen_names_the_changes_and_how_to_merge_them(team):
    team.ours.write({"shared.txt": TEN_LINES.replace("line 0", "mine"), "notes.txt": "kept\n"})

    result = run(team.ours, "git", "pull", "--rebase", "../theirs", "main", yes=True)

    assert (result["status"], team.ours.read("notes.txt")) == ("FAILED", "kept\n")
    assert team.ours.read("shared.txt").startswith("theirs")
    command = re.search(r"`(git merge-file .*)`", result["handoff"])[1]
    team.ours.call("sh", "-c", command, cwd=named_folder(result))
    assert {"mine", "theirs"} <= set(team.ours.read("shared.txt").split())


def test_changes_come_back_when_the_command_fails_again(team):
    before = state(team.ours.write({"shared.txt": MINE}))
    assert run(team.ours, "git", "pull", "--rebase", "../nowhere", yes=True)["status"] == "FAILED"
    assert state(team.ours) == before


def test_changes_wait_aside_while_the_command_is_stopped_at_a_conflict(team):
    team.ours.commit({"shared.txt": TEN_LINES.replace("line 0", "ours")})
    team.ours.write({"notes.txt": "mine\n"})
    assert "would stop at a conflict" in run(team.ours, "git pull --rebase", yes=True)["handoff"]

    unforeseen = run(team.ours, "git pull --rebase ../theirs main", yes=True)
    assert (named_folder(unforeseen) / "yours/notes.txt").read_text() == "mine\n"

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
    assert "cannot set later.txt aside" in run(team.ours, "git", "pull", yes=True)["handoff"]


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


@pytest.mark.parametrize("seed", range(8))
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
    assert result["status"] == "REPAIRED", result["handoff"]


def test_an_untracked_file_in_place_of_a_tracked_folder_is_not_lost(team):
    team.ours.commit({"d/c": "3\n"})
    team.ours.call("sh", "-c", "rm -r d; echo only copy > d")
    assert run(team.ours, "git", "pull", "--rebase", yes=True)["status"] == "REPAIRED"
    assert team.ours.read("d") == "only copy\n"


@pytest.mark.parametrize("command", ["pull", "pull --rebase", "switch --detach origin/main"])
def test_a_file_that_the_command_does_not_touch_is_never_moved(team, command):
    team.ours.git("fetch", "-q")
    team.ours.write({"shared.txt": MINE, "notes.txt": "mine\n"})
    before = (team.ours / "notes.txt").stat().st_ctime_ns

    assert run(team.ours, "git", *command.split(), yes=True)["status"] == "REPAIRED"

    assert (team.ours / "notes.txt").stat().st_ctime_ns == before
    assert team.ours.git("diff", "--name-only").split() == ["notes.txt", "shared.txt"]


def test_files_hidden_from_a_rebase_that_stops_survive_its_abort(team):
    team.ours.commit({"shared.txt": TEN_LINES.replace("line 0", "ours")})
    team.ours.commit({"shared.txt": TEN_LINES})  # so the two ends merge cleanly
    result = run(team.ours.write({"notes.txt": "mine\n"}), "git pull --rebase", yes=True)
    assert (named_folder(result) / "yours/notes.txt").read_text() == "mine\n"
    assert "S " not in team.ours.git("ls-files", "-v")

    team.ours.git("rebase", "--abort")
    assert team.ours.detour("undo").returncode == 0

    assert team.ours.git("diff", "--name-only") == "notes.txt"


def test_the_stash_that_all_worktrees_share_is_not_used(team):
    team.ours.git("worktree", "add", "-q", "../linked")
    linked = Project(team.folder / "linked").write({"notes.txt": "next door\n"})
    linked.git("stash")
    hook(team.ours, "post-merge", "unset GIT_DIR GIT_INDEX_FILE; git -C ../linked stash pop -q")

    assert run(team.ours.write({"shared.txt": MINE}), "git", "pull", yes=True)["exit_code"] == 0

    assert team.ours.read("shared.txt") == MINE.replace("line 0", "theirs")
    assert linked.git("diff", "--name-only") == "notes.txt"


def test_a_save_made_while_the_changes_are_aside_is_merged_with_them(team):
    hook(team.ours, "post-merge", "sed -i 's/line 5/saved/' shared.txt")
    assert run(team.ours.write({"shared.txt": MINE}), "git", "pull", yes=True)["exit_code"] == 0
    assert team.ours.read("shared.txt").split("\n")[:10:5] == ["theirs", "saved"]
    assert team.ours.read("shared.txt").endswith("mine\n")


@pytest.mark.parametrize(("seconds", "status"), [(1, "REPAIRED"), (None, "FAILED")])
def test_a_lock_on_the_index_never_keeps_the_files_from_coming_back(team, seconds, status):
    release = f"(sleep {seconds}; rm .git/index.lock) >/dev/null 2>&1 &" if seconds else ""
    hook(team.ours, "post-merge", f"touch .git/index.lock; {release}")
    team.ours.write({"shared.txt": MINE}).git("add", "shared.txt")

    assert run(team.ours, "git", "pull", yes=True)["status"] == status

    assert team.ours.read("shared.txt") == MINE.replace("line 0", "theirs")
    (team.ours / ".git/index.lock").unlink(missing_ok=True)
    team.ours.detour("undo")
    assert team.ours.git("status", "--short") == "M  shared.txt"


def test_an_edit_comes_back_in_a_file_that_the_command_renamed(team):
    team.theirs.git("mv", "shared.txt", "renamed.txt")
    team.they_push({})
    assert run(team.ours.write({"shared.txt": MINE}), "git", "pull", yes=True)["exit_code"] == 0
    assert team.ours.read("renamed.txt") == MINE.replace("line 0", "theirs")
    assert team.ours.git("status", "--short") == "M renamed.txt"


def test_a_killed_rebase_says_where_the_changes_are_and_is_resumed(team):
    team.ours.commit({"ours.txt": "ours\n"}, "Ours")
    team.ours.write({"shared.txt": MINE, "notes.txt": "mine\n"})
    hook(team.ours, "post-commit", 'rm "$0"; kill -KILL $(cat .git/detour-pid); sleep 60')
    team.ours.call("sh", "-c", "echo $$ > .git/detour-pid; exec detour run --yes -- git pull -r")
    assert "changes are still set aside" in team.ours.detour("status").stdout

    assert team.ours.detour("resume", "--yes").returncode == 0

    assert subjects(team.ours) == ["Ours", "Theirs", "Start"]
    assert team.ours.git("diff", "--name-only").split() == ["notes.txt", "shared.txt"]


def test_a_blocked_pop_is_not_told_to_stash_again(team):
    team.ours.write({"shared.txt": MINE}).git("stash")
    team.ours.write({"shared.txt": TEN_LINES.replace("line 0", "later")})
    assert "`git add` them" in run(team.ours, "git stash pop", yes=True)["handoff"]
    team.ours.git("add", "shared.txt")
    team.ours.git("stash", "pop")


def test_a_conflict_of_commits_is_not_called_uncommitted_work(team):
    team.they_push({"notes.txt": "theirs\n"})
    team.ours.commit({"shared.txt": TEN_LINES.replace("line 0", "ours")})
    team.ours.write({"notes.txt": "mine\n"})
    said = run(team.ours, "git pull --rebase", yes=True)["handoff"]
    assert "Uncommitted work in notes.txt conflicts" in said
