import pytest

from support.remotes import Team, closed_port, hook, run, subjects

# Stands in for ssh: the first connection is refused, and later ones run the command here.
FLAKY_SSH = """
[ -e "$0.tried" ] && exec sh -c "$2"
touch "$0.tried"; echo "ssh: connect to host localhost port 22: Connection refused" >&2; exit 255
"""


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    hook(team.ours, "ssh", FLAKY_SSH, folder=".git")
    team.ours.git("config", "core.sshCommand", team.ours / ".git/ssh")
    team.ours.git("config", "ssh.variant", "simple")
    team.ours.git("remote", "set-url", "origin", f"git@localhost:{team.remote.root}")
    return team


def test_a_read_is_repeated_once_the_remote_answers(team):
    team.they_push({"theirs.txt": "theirs\n"})
    assert run(team.ours, "git", "pull")["status"] == "REPAIRED"
    assert subjects(team.ours) == ["Theirs", "Start"]


def test_a_push_is_repeated_only_with_consent(team):
    team.ours.commit()
    assert run(team.ours, "git", "push")["status"] == "NEEDS_CONFIRMATION"
    assert subjects(team.remote) == ["Start"]


def test_a_remote_that_stays_away_needs_a_person(team):
    with closed_port() as port:
        team.ours.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/a.git")
        result = run(team.ours, "git", "fetch")
    assert result["action"] == "ESCALATE"
    assert "could not reach" in result["handoff"]
    assert result["handoff"].count("Failed to connect") == 1


@pytest.mark.parametrize("words", [("--dry-run", "--", "git", "fetch"), ("--", "git", "push")])
def test_the_remote_is_not_asked_in_a_dry_run_or_before_consent(team, words):
    hook(team.ours, "ssh", f'echo >> "$0.calls"\n{FLAKY_SSH}', folder=".git")
    assert "network-retry" in team.ours.json("run", *words)["handoff"]
    assert team.ours.read(".git/ssh.calls") == "\n"
