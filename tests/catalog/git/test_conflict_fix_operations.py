import re

import pytest

from detour.ecosystems.parts import lock_tool
from detour.fix.git.conflicts import resolve_stop
from support import wait_until
from support.conflicts import (
    DISPUTE,
    MERGE,
    NEIGHBOURS,
    VERSIONS,
    diverge,
    run,
    state,
    stop_at,
)
from support.remotes import hook

REBASE = ("git", "rebase", "theirs")
LOWER_THERE = (VERSIONS[0], VERSIONS[2], VERSIONS[1])


def stack(project, *changes):
    """One commit on `main` for each (base, ours, theirs), which conflicts in a file of its own."""
    files = {f"f{at}.py": texts for at, texts in enumerate(changes)}
    diverge(project, {name: (base, base, theirs) for name, (base, _, theirs) in files.items()})
    project.git("reset", "-q", "HEAD^")
    return [project.commit({name: texts[1]}, f"Change {name}") for name, texts in files.items()][-1]


def subjects(project):
    return project.git("log", "--format=%s").splitlines()


def undo(project):
    done = project.detour("undo")
    return done.returncode, done.stdout + done.stderr


def assert_undoes(project):
    code, said = undo(project)
    assert code == 0, said


def test_the_older_rebase_backend(project):
    stack(project, LOWER_THERE, LOWER_THERE)
    assert run(project, *REBASE, "--apply")["status"] == "REPAIRED"
    assert subjects(project) == ["Change f1.py", "Change f0.py", "Their change", "Base"]


def test_a_whole_rebase_is_one_attempt_and_one_undo(project):
    stack(project, *[LOWER_THERE] * 3)
    before = state(project)

    result = run(project, *REBASE)

    assert (result["status"], result["detour_attempts"]) == ("REPAIRED", {"conflict-fix": 1})
    assert subjects(project) == [
        "Change f2.py",
        "Change f1.py",
        "Change f0.py",
        "Their change",
        "Base",
    ]
    assert project.git("branch", "--show-current") == "main"
    assert_undoes(project)
    assert state(project) == before


def test_a_rebase_stays_at_the_stop_that_needs_a_person(project):
    tip = stack(project, LOWER_THERE, DISPUTE)
    first_stop = stop_at(project, *REBASE)
    project.git("rebase", "--abort")

    result = run(project, *REBASE)

    assert (result["status"], result["exit_code"]) == ("FAILED", 1)
    assert "TIMEOUT = 30" in result["handoff"]
    assert (subjects(project)[0], project.git("status", "--short")) == ("Change f0.py", "UU f1.py")
    assert_undoes(project)
    assert state(project) == first_stop
    project.git("rebase", "--abort")
    assert project.git("rev-parse", "HEAD") == tip


def test_undo_leaves_work_at_a_later_stop_alone(project):
    stack(project, LOWER_THERE, DISPUTE)
    run(project, *REBASE)
    before = state(project.write({"f1.py": "TIMEOUT = 25\n"}))
    assert undo(project)[0] == 1
    assert state(project) == before


def test_a_check_that_fails_at_a_later_stop_puts_only_that_stop_back(project):
    stack(project, LOWER_THERE, NEIGHBOURS)
    result = run(project, *REBASE, options=["--merge-check", "grep -q 'a = 1' f1.py"])
    assert result["exit_code"] == 1
    assert (subjects(project)[0], project.git("status", "--short")) == ("Change f0.py", "UU f1.py")
    assert "<<<<<<<" in project.read("f1.py")


def test_undo_after_rebase_continue_keeps_what_was_resolved_by_hand(project):
    stack(project, DISPUTE, LOWER_THERE, LOWER_THERE)
    stop_at(project, *REBASE)
    project.write({"f0.py": "TIMEOUT = 25\n"}).git("add", "f0.py")
    resume = ("git", "-c", "core.editor=true", "rebase", "--continue")

    assert run(project, *resume)["status"] == "REPAIRED"
    assert_undoes(project)

    assert (project.read("f0.py"), project.git("status", "--short")) == (
        "TIMEOUT = 25\n",
        "UU f1.py",
    )
    assert run(project, *resume)["status"] == "REPAIRED"
    assert len(subjects(project)) == 5


def test_a_message_that_git_would_take_for_a_comment_is_left_to_the_user(project):
    diverge(project, {"app.py": LOWER_THERE})
    project.git("commit", "--amend", "-m", "#12 Release")
    assert "needs your editor" in run(project, *REBASE)["handoff"]
    assert project.git("status", "--short") == "M  app.py"


def test_an_autostash_comes_back(project):
    stack(project, LOWER_THERE, LOWER_THERE)
    project.write({"notes": "unsaved\n"})
    assert run(project, *REBASE, "--autostash")["status"] == "REPAIRED"
    assert_undoes(project)
    assert (project.read("notes"), project.git("stash", "list")) == ("unsaved\n", "")


def test_a_range_of_picks_skips_one_that_becomes_empty(project):
    stack(project, VERSIONS, LOWER_THERE)
    project.git("switch", "-q", "theirs")
    before = state(project)

    assert run(project, "git", "cherry-pick", "theirs..main")["status"] == "REPAIRED"
    assert subjects(project) == ["Change f1.py", "Their change", "Base"]
    assert_undoes(project)
    assert state(project) == before


def test_a_line_goes_on_after_its_pick(project):
    diverge(project, {"app.py": VERSIONS})
    result = run(project, "sh", "-c", "git cherry-pick theirs && touch built")
    assert (result["status"], (project / "built").exists()) == ("REPAIRED", True)
    assert subjects(project) == ["Their change", "Our change", "Base"]


def test_a_pick_in_a_line_that_cannot_go_on_is_not_made_twice_nor_called_done(project):
    diverge(project, {"app.py": VERSIONS})
    result = run(project, "sh", "-c", "out=built; git cherry-pick theirs && touch $out")
    assert result["status"] == "FAILED"
    assert subjects(project) == ["Their change", "Our change", "Base"]
    assert "run the part that comes after" in result["handoff"]


def test_a_pick_run_again_at_its_own_conflict_is_made_once(project):
    diverge(project, {"AUTHORS": ("Ann\n", "Ann\nBob\n", "Ann\nCy\n")})
    stop_at(project, "git", "cherry-pick", "theirs")
    result = run(project, "git", "cherry-pick", "theirs")
    assert (result["status"], result["detour_attempts"]) == ("REPAIRED", {"conflict-fix": 1})
    assert subjects(project) == ["Their change", "Our change", "Base"]


def test_a_pop_run_again_at_its_own_conflict_leaves_the_next_entry(project):
    project.commit({"AUTHORS": "Ann\n", "notes": "none\n"})
    project.write({"notes": "for another day\n"}).git("stash", "push", "-m", "Other")
    project.write({"AUTHORS": "Ann\nBob\n"}).git("stash")
    project.commit({"AUTHORS": "Ann\nCy\n"})
    stop_at(project, "git", "stash", "pop")

    assert run(project, "git", "stash", "pop")["status"] == "REPAIRED"

    assert project.git("stash", "list", "--format=%s") == "On main: Other"
    assert project.read("notes") == "none\n"


def test_a_revert(project):
    project.commit({"AUTHORS": "Ann\n"})
    mistake = project.commit({"AUTHORS": "Ann\nBob\n"}, "Add Bob")
    project.commit({"AUTHORS": "Ann\nBob\nCy\n"})
    assert run(project, "git", "revert", "--no-edit", mistake)["status"] == "REPAIRED"
    assert (project.read("AUTHORS"), subjects(project)[0]) == ("Ann\nCy\n", 'Revert "Add Bob"')


@pytest.mark.parametrize(("verb", "entries"), [("pop", 1), ("apply", 2)])
def test_a_stash_is_dropped_only_by_pop_and_undo_brings_it_back(project, verb, entries):
    project.commit({"app.py": VERSIONS[0], "notes": "none\n"})
    project.write({"notes": "older\n"}).git("stash")
    project.write({"app.py": VERSIONS[2]}).git("stash")
    head, stashes = project.commit({"app.py": VERSIONS[1]}), project.git("stash", "list")

    assert run(project, "git", "stash", verb)["status"] == "REPAIRED"
    assert (project.git("rev-parse", "HEAD"), project.read("app.py")) == (head, VERSIONS[2])
    assert len(project.git("stash", "list").splitlines()) == entries

    assert_undoes(project)
    assert (project.git("stash", "list"), project.git("status", "--short")) == (
        stashes,
        "UU app.py",
    )


def test_undo_of_a_merge_keeps_uncommitted_work(project):
    ours = diverge(project, {"app.py": VERSIONS})
    run(project, *MERGE)
    project.write({"notes": "unsaved\n", "new": "staged\n"}).git("add", "new")

    assert_undoes(project)
    assert (project.git("rev-parse", "HEAD"), project.read("app.py")) == (ours, VERSIONS[1])
    assert project.git("status", "--short").splitlines() == ["A  new", " M notes"]


@pytest.mark.parametrize(
    ("afterwards", "reason"),
    [
        (lambda project: project.commit({"later": "1\n"}), "moved on"),
        (lambda project: project.git("switch", "-qc", "other"), "moved on"),
        (lambda project: project.git("push", "origin", "main"), "pushed"),
        (lambda project: project.write({"app.py": "mine\n"}), "Uncommitted work in app.py"),
    ],
)
def test_undo_of_a_merge_refuses_once_the_world_has_moved(project, tmp_path, afterwards, reason):
    project.git("init", "-q", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    diverge(project, {"app.py": VERSIONS})
    run(project, *MERGE)
    afterwards(project)
    before = state(project)

    code, said = undo(project)
    assert (code, reason in said) == (1, True)
    assert state(project) == before


def kill_detour_from(project, name, *command):
    """Run the command under Detour, which the named hook kills when Detour's own git calls it."""
    pid = project / ".git/pid"
    script = hook(
        project, name, f"case $GIT_REFLOG_ACTION in detour*) kill -9 $(cat {pid}); sleep 60;; esac"
    )
    done = project.call(
        "sh", "-c", f'echo $$ > {pid}; exec detour run --yes -- "$@"', "sh", *command
    )
    assert done.returncode == -9
    script.unlink()
    wait_until(lambda: not (project / ".git/index.lock").exists())


@pytest.mark.parametrize(
    ("moment", "command"),
    [
        ("pre-commit", MERGE),
        ("post-commit", MERGE),
        ("post-commit", REBASE),
        ("post-rewrite", REBASE),
    ],
)
def test_undo_after_a_kill_returns_to_the_stop(project, moment, command):
    stack(project, LOWER_THERE, LOWER_THERE)
    left_by_git = stop_at(project, *command)
    project.git(command[1], "--abort")

    kill_detour_from(project, moment, *command)

    assert_undoes(project)
    assert state(project) == left_by_git


def test_resolve_stop_stages_or_says_what_remains(project):
    stack(project, LOWER_THERE, NEIGHBOURS)
    stop_at(project, *REBASE)
    assert resolve_stop(project.root, locks=lock_tool, bold=False) is None

    left_by_git = stop_at(project, "git", "-c", "core.editor=true", "rebase", "--continue")
    assert "`a = 2`" in str(resolve_stop(project.root, locks=lock_tool, bold=False))
    assert state(project) == left_by_git
    assert resolve_stop(project.root, locks=lock_tool, bold=True) is None


def test_of_several_commands_the_one_that_conflicted_is_finished(project):
    diverge(project, {"AUTHORS": ("Ann\n", "Ann\n", "Ann\nCy\n")})
    project.write({"AUTHORS": "Ann\nBob\n"})
    line = "git stash && git merge theirs --no-edit && git stash pop && touch built"
    assert run(project, "sh", "-c", line)["status"] == "REPAIRED"
    assert sorted(project.read("AUTHORS").split()) == ["Ann", "Bob", "Cy"]
    assert (project.git("stash", "list"), (project / "built").exists()) == ("", True)


def test_a_pop_after_a_merge_that_conflicted_still_runs(project):
    diverge(project, {"app.py": VERSIONS})
    project.write({"notes": "mine\n"})
    line = "git stash && git merge theirs && git stash pop"
    assert run(project, "sh", "-c", line)["status"] == "REPAIRED"
    assert (project.read("notes"), project.git("stash", "list")) == ("mine\n", "")


def test_fix_names_the_rest_of_a_line_and_does_not_run_it(project):
    diverge(project, {"app.py": VERSIONS})
    project.detour("run", "--", "sh", "-c", "git cherry-pick theirs && touch built")
    done = project.detour("fix", "--yes")
    assert (done.returncode, (project / "built").exists()) == (0, False)
    assert "Still to run: `touch built`" in done.stderr


STAGE_A_FEATURE = "echo new > feature.py; env -u GIT_INDEX_FILE git add feature.py"


@pytest.mark.parametrize("command", [MERGE, REBASE, ("git", "cherry-pick", "theirs")])
def test_work_staged_during_the_check_enters_no_commit_and_outlives_an_undo(project, command):
    diverge(project, {"app.py": LOWER_THERE})
    result = run(project, *command, options=["--merge-check", STAGE_A_FEATURE])
    assert "Other work is staged too (feature.py)" in result["handoff"]
    assert_undoes(project)
    assert project.git("status", "--short").splitlines() == ["UU app.py", "A  feature.py"]


def test_work_staged_while_a_commit_hook_runs_stays_staged(project):
    ours = diverge(project, {"app.py": VERSIONS})
    hook(project, "pre-commit", STAGE_A_FEATURE)
    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert project.git("status", "--short") == "A  feature.py"
    assert_undoes(project)
    assert (project.git("rev-parse", "HEAD"), project.read("feature.py")) == (ours, "new\n")


def test_what_a_hook_adds_to_the_commit_outlives_an_undo(project):
    diverge(project, {"app.py": VERSIONS})
    hook(project, "pre-commit", "echo stamped >> notes; git add notes")
    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert project.git("status", "--short") == ""
    assert_undoes(project)
    assert project.read("notes") == "none\nstamped\n"


@pytest.mark.parametrize("status", [0, 1])
def test_a_save_during_the_check_stays_and_is_named(project, status):
    ours = diverge(project, {"app.py": VERSIONS})
    check = f"echo saved = 1 >> app.py; exit {status}"
    result = run(project, *MERGE, options=["--merge-check", check])
    assert (result["exit_code"], project.git("rev-parse", "HEAD")) == (1, ours)
    assert re.search("app.py (changed meanwhile|has been edited)", result["handoff"])
    assert project.read("app.py").endswith("saved = 1\n")


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (LOWER_THERE, "post-commit"),
        (LOWER_THERE, "post-rewrite"),
        (("a\n", "b\n", "a\n"), "post-checkout"),
        (("a\n", "b\n", "a\n"), "prepare-commit-msg"),
        (("a\n", "b\n", "a\n"), "post-commit"),
    ],
)
def test_resume_finishes_a_rebase_that_was_killed(project, texts, name):
    stack(project, texts, texts)
    pid = project / ".git/pid"
    script = hook(project, name, f"kill -9 $(cat {pid}); sleep 60")
    project.call("sh", "-c", f'echo $$ > {pid}; exec detour run --yes -- "$@"', "sh", *REBASE)
    script.unlink()

    done = project.detour("resume", "--yes")

    assert done.returncode == 0, done.stderr
    assert subjects(project) == ["Change f1.py", "Change f0.py", "Their change", "Base"]
    assert project.git("status", "--short", "--branch") == "## main"


def test_another_rebase_than_the_one_that_waits_does_not_finish_it(project):
    stack(project, LOWER_THERE)
    left_by_git = stop_at(project, *REBASE)
    assert run(project, "git", "rebase", "theirs^")["status"] == "FAILED"
    assert state(project) == left_by_git


def test_work_staged_during_a_hook_joins_no_commit_of_a_range_of_picks(project):
    stack(project, LOWER_THERE, ("a\n", "b\n", "a\n"))
    project.git("switch", "-q", "theirs")
    hook(project, "pre-commit", STAGE_A_FEATURE)

    result = run(project, "git", "cherry-pick", "theirs..main")

    assert "feature.py has been staged meanwhile" in result["handoff"]
    project.git("restore", "--staged", "feature.py")
    project.git("cherry-pick", "--continue")
    assert subjects(project)[:2] == ["Change f1.py", "Change f0.py"]
    assert project.git("status", "--short") == "?? feature.py"


def test_a_rebase_is_not_seen_through_if_a_driver_would_drop_a_later_commit(project):
    project.git("config", "merge.keep.driver", "true")
    project.write({".git/info/attributes": "f1.py merge=keep\n"})
    stack(project, LOWER_THERE, DISPUTE)
    left_by_git = stop_at(project, *REBASE)
    assert "merge driver of f1.py" in run(project, *REBASE)["handoff"]
    assert state(project) == left_by_git
