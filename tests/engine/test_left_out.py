"""A repaired check never lets git go on with the unfixed code."""

import pytest

from support import needs
from support.remotes import Team, hook, run, subjects
from support.runs import flow

CHECK = "ruff format --check"


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.ours.commit({"a.py": "x=1\n"}, "Unformatted")
    return team


@pytest.mark.parametrize("line", ["git push", f"{CHECK} && git push"])
def test_a_push_is_not_repeated_until_the_fix_is_committed(team, line):
    hook(team.ours, "pre-push", CHECK)
    result = run(team.ours, line, yes=True)
    assert (result["status"], subjects(team.remote)) == ("FIX_APPLIED", ["Start"])
    assert "a.py is not committed" in result["handoff"]
    assert "Run it again" not in result["handoff"]


def test_a_push_from_outside_the_repository_is_held_too(team):
    hook(team.ours, "pre-push", CHECK)
    assert run(team.ours, "git -C ours push", cwd="..")["status"] == "FIX_APPLIED"


def test_an_alias_of_commit_is_not_repeated_until_the_fix_is_staged(project):
    project.git("config", "alias.ci", "commit")
    hook(project, "pre-commit", CHECK)
    project.write({"a.py": "x=1\n"}).git("add", "a.py")
    result = run(project, "git", "ci", "-m", "One")
    assert result["status"] == "FIX_APPLIED"
    assert "git add -- a.py" in result["handoff"]


def test_a_repair_inside_a_push_hook_stops_the_push(team):
    hook(team.ours, "pre-push", f"exec detour run -- {CHECK}")
    assert "a.py is not committed" in team.ours.call("git", "push").stderr
    assert subjects(team.remote) == ["Start"]


def test_a_flow_stops_before_its_push_and_resumes_after_a_commit(team):
    team.ours.write({"detour.toml": flow({"run": CHECK}, {"run": "git push"})})
    for command in ("run", "resume"):
        result = team.ours.json(command)
        assert (result["status"], result["exit_code"]) == ("FIX_APPLIED", 1)
        assert subjects(team.remote) == ["Start"]

    team.ours.git("commit", "-am", "Format")
    assert team.ours.json("resume")["exit_code"] == 0
    assert team.remote.git("show", "main:a.py") == "x = 1"


def test_a_flow_that_commits_its_fix_pushes_it(team):
    steps = {"run": CHECK}, {"run": "git commit -am Format && git push"}
    assert team.ours.write({"detour.toml": flow(*steps)}).json("run")["status"] == "REPAIRED"
    assert team.remote.git("show", "main:a.py") == "x = 1"


@pytest.mark.parametrize(
    "commit", ["git commit -m Two", "git commit -am Two", "detour run -- git commit -m Two"]
)
def test_a_repair_inside_a_hook_never_lets_the_unfixed_file_be_committed(project, commit):
    project.commit({"a.py": ""}, "Start")
    hook(project, "pre-commit", "exec detour run -- ruff format --check")
    project.write({"a.py": "x=1\n"}).git("add", "a.py")

    stopped = project.call("sh", "-c", commit)
    assert (stopped.returncode, subjects(project)) == (1, ["Start"])
    assert "git add -- a.py" in stopped.stderr

    project.git("commit", "-am", "Two")
    assert project.git("show", "HEAD:a.py") == "x = 1"


def test_a_repair_under_lint_staged_is_left_for_it_to_stage(project):
    task = "detour run -- ruff format --check"
    project.commit({".lintstagedrc.json": f'{{"*.py": "{task}"}}'}, "Start")
    hook(project, "pre-commit", f"exec '{needs('lint-staged')}'")
    project.write({"a.py": "x=1\n"}).git("add", "a.py")

    project.git("commit", "-m", "Two")
    assert project.git("show", "HEAD:a.py") == "x = 1"
