import pytest

from detour.git.facts import gather
from support import needs
from support.remotes import Team, https_host, log_in_to_gh, run, subjects

TOKEN = "made-up-for-this-test"


@pytest.fixture
def team(tmp_path, monkeypatch):
    """Our clone has a password that the host refuses."""
    needs("gh")
    team = Team(tmp_path)
    with https_host(tmp_path, TOKEN) as (team.host, certificate):
        monkeypatch.setenv("GIT_SSL_CAINFO", str(certificate))
        team.ours.git("remote", "set-url", "origin", f"https://{team.host}/remote.git")
        team.ours.git("config", "credential.helper", "!echo username=old; echo password=old; :")
        yield team


@pytest.mark.parametrize("line", [False, True])
def test_a_403_is_retried_with_ghs_login(team, isolated, line):
    log_in_to_gh(isolated, team.host, TOKEN)
    config = team.ours.read(".git/config")
    if line:
        result = run(team.ours, "git commit --allow-empty -m Ours && git push origin $(echo main)")
    else:
        team.ours.commit({}, "Ours")
        result = run(team.ours, "git", "push")

    assert (result["status"], subjects(team.remote)) == ("REPAIRED", ["Ours", "Start"])
    assert team.ours.read(".git/config") == config
    kept = (path.read_text() for path in (isolated / "state").rglob("*") if path.is_file())
    assert not any(TOKEN in text for text in kept)


def test_a_login_that_is_refused_too_is_tried_once(team, isolated):
    log_in_to_gh(isolated, team.host, "also-wrong")
    result = run(team.ours, "git", "push")
    assert (result["action"], result["detour_attempts"]) == ("ESCALATE", {"gh-credentials": 1})


def test_a_force_push_is_not_retried(team, isolated):
    log_in_to_gh(isolated, team.host, TOKEN)
    team.ours.commit()
    assert run(team.ours, "git", "push", "--force", yes=True)["status"] == "FAILED"
    assert subjects(team.remote) == ["Start"]


def test_a_token_for_no_particular_host_is_not_a_login(team, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    assert gather(team.ours.root, team.ours.call("git", "push").stderr) == {"gh-available"}


def test_an_ssh_remote_is_not_eligible(team, isolated):
    log_in_to_gh(isolated, "localhost", TOKEN)
    team.ours.git("remote", "set-url", "origin", "git@localhost:remote.git")
    assert gather(team.ours.root, "ERROR: Permission to a/b.git denied to c.") == {"gh-available"}
