import psutil
import pytest

from detour.git import remote
from support.remotes import closed_port, silent_server

MAIN = remote.RemoteBranch("origin", "main")


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_a_silent_remote_is_given_up_with_no_process_left(project, monkeypatch, scheme):
    monkeypatch.setattr(remote, "DEADLINE", 1)
    with silent_server() as (port, connections):
        url = f"{scheme}://127.0.0.1:{port}/a.git"
        project.git("remote", "add", "origin", url)
        with pytest.raises(remote.RemoteTimeoutError, match="origin did not answer in time"):
            remote.fetch(project.root, MAIN)

        assert len(connections) <= 1
        lines = (each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"]))
        assert not any(url in line for line in lines)


def test_a_refused_connection_is_worded_apart_and_names_no_password(project):
    with closed_port() as port, pytest.raises(remote.RemoteUnreachableError) as error:
        remote.list_branches(project.root, f"http://me:hunter2hunter2@127.0.0.1:{port}/a.git")

    assert "could not reach" in str(error.value)
    assert "hunter2" not in str(error.value)


def test_another_failure_is_neither(project):
    project.git("remote", "add", "origin", "../nowhere")
    with pytest.raises(remote.RemoteError) as error:
        remote.fetch(project.root, MAIN)

    assert type(error.value) is remote.RemoteError
    assert "could not reach" not in str(error.value)
