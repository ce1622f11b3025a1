import os
import re
import signal

import pytest

from detour.core.errors import DetourError
from detour.engine.upstream import measure
from support import lacks, needs
from support.remotes import TEN_LINES, Team, hook, run, state, subjects


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def sync(team, *command):
    return run(team.ours, *(command or ("git", "push")), allow="upstream-sync")


def assert_declined(team, reason, *command):
    before, pushed = state(team.ours), subjects(team.remote)
    result = sync(team, *command)
    assert result["status"] in ("FAILED", "LIMIT_REACHED")
    assert reason in result["handoff"]
    assert (state(team.ours), subjects(team.remote)) == (before, pushed)


def test_a_rejected_push_is_rebased_and_uncommitted_work_survives(team):
    team.they_push({"shared.txt": TEN_LINES.replace("line 0", "theirs")})
    team.ours.commit({"ours.txt": "ours\n"}, "Ours")
    team.ours.write({"notes.txt": "staged\n"}).git("add", "notes.txt")
    team.ours.write({"shared.txt": TEN_LINES.replace("line 9", "mine"), "new": "new\n"})
    status = team.ours.git("status", "--short")

    assert sync(team)["status"] == "REPAIRED"

    assert subjects(team.remote) == ["Ours", "Theirs", "Start"]
    assert team.ours.git("status", "--short") == status
    assert team.ours.read("shared.txt").split("\n")[:10:9] == ["theirs", "mine"]


def test_someone_pushing_again_in_between_takes_the_second_attempt(team):
    team.diverge()
    again = "cd ../theirs && git commit -q --allow-empty -m Again && git push -q"
    hook(team.ours, "pre-rebase", f'rm "$0"; unset GIT_DIR; {again}')
    assert sync(team)["detour_attempts"] == {"upstream-sync": 2}
    assert subjects(team.remote) == ["Ours", "Again", "Theirs", "Start"]


def test_fix_rebases_but_does_not_push(team):
    team.diverge()
    run(team.ours, "git", "push")
    assert team.ours.detour("fix", "--allow", "upstream-sync").returncode == 0
    assert subjects(team.ours) == ["Ours", *subjects(team.remote)]


def test_a_repository_in_the_reftable_format(team):
    version = tuple(map(int, re.findall(r"\d+", team.ours.git("version"))[:2]))
    if version < (2, 48):
        lacks("git 2.48")  # the first to migrate reflogs
    team.ours.git("refs", "migrate", "--ref-format=reftable")
    team.diverge()
    assert sync(team)["status"] == "REPAIRED"
    assert subjects(team.remote) == ["Ours", "Theirs", "Start"]


def test_an_amended_first_commit_is_not_taken_for_another_project(team):
    team.ours.git("commit", "-q", "--amend", "-m", "Reworded")
    assert_declined(team, "amended")


def test_the_folder_that_the_user_is_in_is_not_removed(team):
    team.they_push({"old/file": "old\n"})
    team.ours.git("pull", "-q")
    team.theirs.git("rm", "-rq", "old")
    team.diverge()
    assert run(team.ours, "git", "push", allow="upstream-sync", cwd="old")["status"] == "REPAIRED"
    assert not list((team.ours / "old").iterdir())


def test_yes_is_not_enough(team):
    team.diverge()
    before = team.ours.git("for-each-ref")
    assert run(team.ours, "git", "push", yes=True)["status"] == "NEEDS_CONFIRMATION"
    assert team.ours.git("for-each-ref") == before


def test_a_line_goes_on_from_its_push_and_commits_once(team):
    team.diverge()
    line = "cd ours && git commit --allow-empty -m 'a && git push' && git push && touch ../done"

    result = run(team.ours, f"cd .. && {line}", allow="upstream-sync")

    assert result["status"] == "REPAIRED", result["handoff"]
    assert subjects(team.remote) == ["a && git push", "Ours", "Theirs", "Start"]
    assert (team.folder / "done").exists()


def test_the_branch_that_was_pushed_to_is_the_one_integrated(team):
    team.ours.git("switch", "-qc", "topic")
    team.diverge()
    assert sync(team, "git", "push", "origin", "HEAD:main")["status"] == "REPAIRED"
    assert subjects(team.remote) == ["Ours", "Theirs", "Start"]


def test_divergent_branches_in_a_linked_worktree_move_no_other_branch(team):
    old = team.diverge()
    team.ours.git("config", "rebase.updateRefs", "true")
    team.ours.git("branch", "backup")
    team.ours.git("switch", "-q", "--detach")
    team.ours.git("worktree", "add", "-q", "../linked", "main")

    result = run(team.ours, "git", "pull", allow="upstream-sync", cwd="../linked")

    assert result["status"] == "REPAIRED"
    assert subjects(team.ours, "main") == ["Ours", "Theirs", "Start"]
    assert team.ours.git("rev-parse", "backup") == old


def test_a_commit_that_someone_force_pushed_away_is_kept(team):
    team.ours.commit({"ours.txt": "ours\n"}, "Ours")
    team.ours.git("push", "-q")
    team.theirs.commit({"theirs.txt": "theirs\n"}, "Theirs")
    team.theirs.git("push", "-q", "--force")
    assert sync(team)["status"] == "REPAIRED"
    assert subjects(team.remote) == ["Ours", "Theirs", "Start"]


@pytest.mark.parametrize("built_upon", [False, True])
def test_an_amended_commit_is_not_brought_back(team, built_upon):
    team.ours.commit({"secret": "x", "kept": "y"}, "Oops")
    team.ours.git("push", "-q")
    team.ours.git("rm", "-q", "secret")
    team.ours.git("commit", "-q", "--amend", "-m", "Clean")
    if built_upon:
        team.theirs.git("pull", "-q")
        team.they_push({"theirs.txt": "theirs\n"})
    assert_declined(team, "amended")
    assert "git pull --rebase" not in sync(team)["handoff"]


def test_a_merge_is_not_flattened(team):
    team.ours.git("switch", "-qc", "side")
    team.diverge()
    team.ours.git("switch", "-q", "main")
    team.ours.git("merge", "-q", "--no-ff", "--no-edit", "side")
    assert_declined(team, "--no-rebase")


def test_another_branchs_push_does_not_rebase_this_one(team):
    team.diverge()
    team.ours.git("switch", "-qc", "topic")
    assert_declined(team, "Switch to main", "git", "push", "origin", "main")


@pytest.mark.parametrize("committed", [True, False])
def test_a_conflict_leaves_everything_as_it_was(team, committed):
    team.they_push({"notes.txt": "theirs\n"})
    team.ours.commit({"notes.txt" if committed else "ours.txt": "ours\n"})
    team.ours.write({"shared.txt" if committed else "notes.txt": "uncommitted\n"})
    assert_declined(team, "notes.txt")
    assert not list((team.ours / ".git").glob("detour*"))


def test_the_pre_rebase_hook_can_refuse(team):
    team.diverge()
    hook(team.ours, "pre-rebase", "echo no rebasing here; exit 1")
    assert_declined(team, "no rebasing here")


def both_add_an_import(team, check):
    team.they_push({"detour.toml": f'[merge]\ncheck = "{check}"\n'})
    team.they_push({"app.py": "import abc\n\nprint(abc)\n"})
    team.ours.git("pull", "-q")
    team.ours.detour("trust")
    team.they_push({"app.py": "import abc\nimport os\n\nprint(abc)\n"})
    team.ours.commit({"app.py": "import abc\nimport sys\n\nprint(abc)\n"}, "Ours\n\n#12 is why")


def test_a_conflict_with_one_answer_is_resolved_and_the_message_kept(team):
    both_add_an_import(team, "grep -q sys app.py")
    done = team.ours.detour("run", "--allow", "upstream-sync", "--", "git", "push")
    assert done.returncode == 0
    assert "Conflicts in app.py were resolved" in done.stderr
    assert team.remote.git("show", "main:app.py").startswith("import abc\nimport os\nimport sys\n")
    assert team.remote.git("log", "-1", "--format=%B") == "Ours\n\n#12 is why"


def test_a_resolution_that_fails_the_merge_check_is_put_back(team):
    both_add_an_import(team, "grep -q missing app.py")
    assert_declined(team, "grep -q missing app.py")


def test_undo_restores_the_branch_and_it_can_be_synced_again(team):
    team.diverge()
    before = state(team.ours.write({"notes.txt": "uncommitted\n"}))
    assert sync(team, "git", "pull")["status"] == "REPAIRED"

    assert team.ours.detour("undo").returncode == 0

    assert state(team.ours) == before
    assert sync(team)["status"] == "REPAIRED"


@pytest.mark.parametrize(
    ("since", "reason"), [("push", "pushed"), ("commit --allow-empty -m More", "moved")]
)
def test_undo_says_why_it_cannot(team, since, reason):
    team.diverge()
    sync(team, "git", "pull")
    team.ours.git(*since.split())
    before = state(team.ours)

    done = team.ours.detour("undo")

    assert (done.returncode, state(team.ours)) == (1, before)
    assert reason in done.stdout + done.stderr


@pytest.mark.parametrize("moment", ["rebase --merge", "--index-info", "update-ref -m"])
def test_after_a_kill_at_any_point_undo_restores_everything(team, moment):
    team.they_push({"shared.txt": TEN_LINES.replace("line 0", "theirs"), "new/file": "x"})
    team.ours.commit({"ours.txt": "ours\n"})
    before = state(team.ours.write({"shared.txt": TEN_LINES.replace("line 9", "mine")}))
    dying = f'"{needs("git")}" "$@" || exit\ncase "$*" in *"{moment}"*) kill -KILL $PPID; esac'
    hook(team.remote, "git", dying, folder="bin")
    path = {"PATH": f"{team.remote / 'bin'}:{os.environ['PATH']}"}

    done = team.ours.detour("run", "--allow", "upstream-sync", "--", "git", "push", env=path)
    team.ours.detour("undo")

    assert (done.returncode, state(team.ours)) == (-signal.SIGKILL, before)


def test_measure_counts_and_foresees_conflicts(team):
    assert measure(team.ours.root) is None
    team.diverge()
    assert measure(team.ours.root).signature["conflicts_likely"] is False
    team.they_push({"ours.txt": "clash\n"})
    signature = measure(team.ours.root).signature
    assert (signature["behind_upstream"], signature["conflicts_likely"]) == (2, True)


def test_measure_cannot_tell_without_an_upstream(project):
    project.commit()
    with pytest.raises(DetourError, match="no upstream"):
        measure(project.root)


def test_a_step_that_needs_upstream_is_brought_up_to_date(team):
    team.they_push({"theirs.txt": "theirs\n"})
    flow = '[[steps]]\nid = "look"\nrun = "cat theirs.txt"\nneeds_upstream = true\n'
    result = team.ours.write({"detour.toml": flow}).json("run", "--allow", "upstream-sync")
    assert result["status"] == "REPAIRED"


def test_a_lock_in_the_way_is_named_and_leaves_nothing_to_undo(team):
    team.diverge()
    team.ours.write({".git/index.lock": ""})
    assert_declined(team, "index.lock is in the way")
    assert team.ours.json("undo")["error_type"] == "NOTHING_TO_UNDO"


def test_a_release_tag_is_not_left_behind_on_the_old_commit(team):
    team.diverge()
    team.ours.git("tag", "-m", "Release", "v1")
    assert_declined(team, "the tag v1")


def test_a_remote_that_pushes_to_another_repository_is_not_rebased_onto(team):
    team.diverge()
    team.ours.git("clone", "-q", "--bare", team.remote.root, "../fork.git")
    team.ours.git("remote", "set-url", "--push", "origin", team.folder / "fork.git")
    assert_declined(team, "pushes to another repository")


def test_a_worktrees_own_identity_commits(team):
    team.diverge()
    team.ours.git("config", "extensions.worktreeConfig", "true")
    team.ours.git("config", "--worktree", "user.email", "work@example.invalid")
    assert sync(team)["status"] == "REPAIRED"
    assert team.remote.git("log", "-1", "--format=%ce") == "work@example.invalid"


def test_a_commit_that_its_author_withdrew_is_not_published_again(team):
    team.theirs.git("config", "user.email", "colleague@example.invalid")
    team.they_push({"secret": "1"})
    team.ours.git("pull", "-q")
    team.ours.commit({"ours.txt": "ours\n"}, "Ours")
    team.theirs.git("reset", "-q", "--hard", "HEAD^")
    team.theirs.commit({"clean": "1"}, "Clean")
    team.theirs.git("push", "-q", "--force")
    assert_declined(team, "someone else's commit")

    team.ours.git("pull", "-q", "--rebase")
    assert subjects(team.ours) == ["Ours", "Clean", "Start"]


def test_a_pull_from_a_second_remote_does_not_rewrite_what_the_first_has(team):
    team.ours.git("clone", "-q", "--bare", team.remote.root, "../fork.git")
    team.ours.git("remote", "add", "fork", "../fork.git")
    team.diverge()
    team.ours.git("push", "-qu", "fork", "main")
    assert_declined(team, "fork/main already has", "git", "pull", "origin", "main")


@pytest.mark.parametrize(
    "driver",
    ["true", "cp %B %A", "git merge-file --ours %A %O %B", "git merge-file --theirs %A %O %B"],
)
def test_a_merge_driver_that_drops_either_sides_change_is_no_success(team, driver):
    team.ours.git("config", "merge.one.driver", driver)
    team.they_push({".gitattributes": "*.txt merge=one\n"})
    team.they_push({"shared.txt": TEN_LINES.replace("line 0", "theirs")})
    team.ours.commit({"shared.txt": TEN_LINES.replace("line 0", "ours").replace("line 9", "too")})
    assert_declined(team, "merge driver of shared.txt")
    before = state(team.ours)
    assert (team.ours.json("sync")["status"], state(team.ours)) == ("FAILED", before)


def test_a_merge_driver_that_keeps_both_changes_is_used(team):
    team.ours.git("config", "merge.both.driver", "git merge-file --union %A %O %B")
    team.they_push({".gitattributes": "*.txt merge=both\n", "notes.txt": "notes\ntheirs\n"})
    team.ours.commit({"notes.txt": "notes\nours\n"})
    assert sync(team)["status"] == "REPAIRED"
    assert team.ours.read("notes.txt") == "notes\ntheirs\nours\n"


def test_a_default_strategy_of_ours_drops_no_commit(team):
    team.ours.git("config", "pull.twohead", "ours")
    team.diverge()
    assert (sync(team)["status"], team.ours.read("ours.txt")) == ("REPAIRED", "ours\n")


def test_a_branch_rebased_over_anothers_merge_is_not_told_to_pull_its_old_self(team):
    team.ours.git("switch", "-qc", "topic")
    team.ours.commit({"ours.txt": "ours\n"})
    team.ours.git("push", "-qu", "origin", "topic")
    team.theirs.git("switch", "-qc", "side")
    team.theirs.commit({"theirs.txt": "theirs\n"})
    team.theirs.git("switch", "-q", "main")
    team.theirs.git("merge", "-q", "--no-ff", "--no-edit", "side")
    team.they_push({})
    team.ours.git("pull", "-q", "--rebase", "origin", "main")
    assert_declined(team, "Pulling would bring the old commits back")
