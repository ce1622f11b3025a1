from support.remotes import Team, run


def tracked(project):
    return project.git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").split()


def test_only_the_blocking_ref_is_dropped_and_undo_brings_it_back(tmp_path):
    team = Team(tmp_path)
    team.theirs.git("push", "-q", "origin", "HEAD:fix", "HEAD:gone")
    team.ours.git("fetch", "-q")
    team.theirs.git("push", "-q", "origin", ":fix", ":gone")
    team.theirs.git("push", "-q", "origin", "HEAD:refs/heads/fix/one")

    assert run(team.ours, "git", "fetch", yes=True)["status"] == "NEEDS_CONFIRMATION"
    assert run(team.ours, "git", "fetch", allow="prune-remote")["status"] == "REPAIRED"
    assert tracked(team.ours) == ["HEAD", "fix/one", "gone", "main"]

    assert team.ours.detour("undo").returncode == 0
    assert tracked(team.ours) == ["HEAD", "fix", "gone", "main"]


def test_a_local_branch_is_never_dropped(project):
    project.commit()
    result = run(project, "git", "branch", "main/one", allow="prune-remote")
    assert result["status"] == "FAILED"
    assert "git branch -m" in result["handoff"]
