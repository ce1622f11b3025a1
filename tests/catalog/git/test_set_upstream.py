import pytest

from support.remotes import Team, run, subjects


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def test_a_new_branch_is_pushed_and_undo_forgets_its_upstream(team):
    team.ours.git("switch", "-qc", "topic")
    config, line = team.ours.read(".git/config"), "git commit --allow-empty -m Ours && git push"

    assert run(team.ours, line, yes=True)["status"] == "REPAIRED"

    assert subjects(team.remote, "topic") == ["Ours", "Start"]
    assert team.ours.git("rev-parse", "--abbrev-ref", "@{u}") == "origin/topic"
    assert team.ours.detour("undo").returncode == 0
    assert team.ours.read(".git/config") == config


def test_without_consent_nothing_is_pushed_and_fix_prints_the_command(team):
    team.ours.git("switch", "-qc", "topic")
    assert run(team.ours, "git", "push")["status"] == "NEEDS_CONFIRMATION"

    done = team.ours.detour("fix", "--yes")

    assert done.returncode == 1
    assert "git push --set-upstream origin HEAD" in done.stdout + done.stderr
    assert team.remote.git("branch", "--list", "topic") == ""


def test_a_branch_that_tracks_main_is_pushed_to_its_own_name(team):
    team.ours.git("switch", "-qc", "topic", "origin/main")
    team.ours.commit({}, "Ours")
    assert run(team.ours, "git", "push", yes=True)["status"] == "REPAIRED"
    assert (subjects(team.remote), subjects(team.remote, "topic")) == (["Start"], ["Ours", "Start"])


def test_a_pull_follows_the_only_branch_of_its_name(team):
    team.ours.git("branch", "--unset-upstream")
    team.they_push({"theirs.txt": "theirs\n"})
    assert run(team.ours, "git", "pull", yes=True)["status"] == "REPAIRED"
    assert subjects(team.ours) == ["Theirs", "Start"]


def test_with_two_candidates_both_are_named(team):
    team.ours.git("branch", "--unset-upstream")
    team.ours.git("remote", "add", "-f", "mirror", "../remote.git")
    assert "mirror, origin" in run(team.ours, "git", "pull", yes=True)["handoff"]
