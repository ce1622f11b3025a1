import re

import pytest

from detour.git.facts import gather
from support.remotes import Team, run, state


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.ours.git("switch", "-q", "--detach")
    team.ours.commit({"work.txt": "work\n"})
    team.ours.write({"notes.txt": "uncommitted\n"})
    return team


@pytest.mark.parametrize("verb", ["push", "publish"])
def test_the_commits_get_a_branch_that_is_never_published(team, verb):
    team.ours.git("config", "alias.publish", "push")
    team.ours.git("config", "push.default", "current")
    before = state(team.ours)

    assert run(team.ours, "git", verb, yes=True)["status"] == "FIX_APPLIED"

    branch = team.ours.git("branch", "--show-current")
    assert re.fullmatch(r"rescue/detached-head-\d{8}-\d{6}", branch)
    assert team.remote.git("branch", "--format=%(refname:short)") == "main"

    assert team.ours.detour("undo").returncode == 0
    assert state(team.ours) == before


def test_the_branch_has_the_name_that_was_shown_however_much_later(team):
    then = {"GIT_COMMITTER_DATE": "2020-02-03T04:05:06Z"}
    team.ours.call("git", "commit", "-q", "--allow-empty", "-m", "Old", env=then)
    assert "rescue/detached-head-20200203-040506 " in run(team.ours, "git", "push")["handoff"]


def test_a_second_push_does_not_publish_it_either(team):
    run(team.ours, "git", "push", yes=True)
    assert "never publishes" in run(team.ours, "git", "push", yes=True)["handoff"]
    assert team.remote.git("branch", "--format=%(refname:short)") == "main"


@pytest.mark.parametrize("since", ["commit -qam More", "switch -q main"])
def test_undo_never_orphans_commits(team, since):
    run(team.ours, "git", "push", yes=True)
    team.ours.git(*since.split())
    assert team.ours.detour("undo").returncode == 1
    assert team.ours.git("branch", "--list", "rescue/*")


@pytest.mark.parametrize("start", ["bisect start", "rebase --autostash --exec false HEAD~"])
def test_not_during_a_rebase_or_a_bisection(team, start):
    assert gather(team.ours.root, "") == {"detached-head"}
    team.ours.call("git", *start.split())
    assert gather(team.ours.root, "") == set()

    assert run(team.ours, "git", "push", yes=True)["status"] == "FAILED"
    assert team.ours.git("branch", "--list", "rescue/*") == ""
