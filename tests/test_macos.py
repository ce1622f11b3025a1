"""What macOS does differently, played on Linux. None of this has been run on a Mac."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import psutil
import pytest

from detour import explain
from detour.engine.aftermath import survivors
from detour.engine.crashes import likely_cause
from detour.git.worktree import Worktree
from detour.host import descendants, job_control, machine, marks, waiting
from detour.shell import health, setup
from detour.store import journal
from detour.store.history import StoredRun
from support import needs, wait_until

ORPHAN = "sleep 600 >/dev/null & echo $!"


@pytest.fixture
def restricted(monkeypatch):
    """The system's own programs show an empty environment, and no error."""
    real = psutil.Process.environ
    hidden = ("sh", "sleep")
    monkeypatch.setattr(psutil.Process, "environ", lambda p: {} if p.name() in hidden else real(p))


@contextlib.contextmanager
def session(*argv):
    """A marked session, and the orphan whose PID it prints."""
    env = os.environ | {marks.VARIABLE: "mark"}
    options = {"env": env, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(argv, **options) as leader:
        try:
            orphan = psutil.Process(int(leader.stdout.readline()))
            wait_until(lambda: orphan.name() == "sleep")
            yield leader, orphan
        finally:
            os.killpg(leader.pid, 9)


def run_of(folder, *events):
    for name, fields in events:
        journal.record(str(folder), name, **fields)
    return StoredRun(str(folder))


def test_an_orphan_is_found_by_the_session_of_a_marked_process(restricted):
    script = f"import os, time; os.system('{ORPHAN}'); time.sleep(600)"
    with session(sys.executable, "-c", script) as (_, orphan):
        assert orphan in descendants.family(mark="mark")


@pytest.mark.parametrize(("age", "is_ours"), [(0, True), (3600, False)])
def test_a_dead_runs_orphan_is_found_unless_the_pid_is_anothers_now(
    restricted, tmp_path, age, is_ours
):
    with session("sh", "-c", ORPHAN) as (leader, orphan):
        leader.wait()
        began = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(orphan.create_time() - age))
        command = ("command-start", {"pid": leader.pid, "time": began})
        run = run_of(tmp_path, ("unit-start", {"mark": "mark"}), command)
        assert survivors(run) == [orphan] * is_ours


def test_a_ports_holder_is_named_without_root(monkeypatch):
    def for_root_alone(_kind):
        raise psutil.AccessDenied(1)

    monkeypatch.setattr(psutil, "net_connections", for_root_alone)
    monkeypatch.setattr(psutil, "process_iter", lambda: [psutil.Process()])
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert descendants.port_holder(server.getsockname()[1]).endswith(f"(PID {os.getpid()})")


@pytest.mark.parametrize(
    ("began", "cause"),
    [("2001-01-01T00:00:00.000Z", "crash.reboot"), (None, "crash.killed")],
)
def test_a_reboot_is_told_from_a_kill_with_no_boot_id(monkeypatch, tmp_path, began, cause):
    monkeypatch.setattr(machine, "boot_id", lambda: None)
    run = run_of(tmp_path, ("run-start", {"boot": None, "time": began or journal.now()}))
    assert likely_cause(run).key == cause


def test_a_sleeper_is_not_called_busy_though_all_count_as_running(monkeypatch):
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    with session("sh", "-c", ORPHAN) as (_, orphan):
        assert waiting.seems_to_wait_for([orphan], b"").key == "run.waits_in"


def test_ctrl_z_is_not_sent_twice_where_handlers_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(machine, "catches", lambda *_: None)
    monkeypatch.setattr("termios.tcgetattr", lambda _: [0, 0, 0, job_control.termios.ISIG])
    assert not job_control.may_have_missed(os.getpid())


@pytest.mark.parametrize("given", [{}, {"LC_CTYPE": "C.UTF-8"}])
def test_a_step_gets_the_locale_that_was_given_with_no_proc(given):
    script = (
        "from detour.host import unattended as u; import os\n"
        "def absent(*_): raise FileNotFoundError\n"
        "u.open, env = absent, dict(os.environ)\n"
        "u._undo_locale_coercion(env); print(env.get('LC_CTYPE'))"
    )
    done = subprocess.run([sys.executable, "-Bc", script], env=given, capture_output=True)
    assert done.stdout.decode().strip() == str(given.get("LC_CTYPE"))


@pytest.mark.parametrize("printed", ["Café.PY", unicodedata.normalize("NFD", "café.py")])
def test_a_file_gets_the_name_that_git_has_for_it(project, monkeypatch, printed):
    project.commit({"café.py": ""})
    project.write({".git/info/exclude": "*", ".GIT/hook.py": ""})
    os.link(project / "café.py", project / printed)  # one file that answers to both names
    monkeypatch.setattr(sys, "platform", "darwin")
    assert Worktree(project.root).locate(printed, [project.root]) == project / "café.py"
    assert Worktree(project.root).locate(".GIT/hook.py", [project.root]) is None


TOOLS, REMOTE = "developer-tools-missing", "fatal: unable to access 'https://example.com/a.git/':"
NO_XCRUN = "xcrun: error: invalid active developer path (/Library/Developer), missing xcrun at: /x"


@pytest.mark.parametrize(
    ("command", "output", "kind"),
    [
        ("python app.py", "OSError: [Errno 69] Disc quota exceeded", "disk-full"),
        ("go build", "write /Users/a/b: disc quota exceeded", "disk-full"),
        ("git commit", NO_XCRUN, TOOLS),
        ("git status", NO_XCRUN, TOOLS),
        ("pip install x", f"  error: subprocess-exited-with-error\n      {NO_XCRUN}", TOOLS),
        ("make", "xcode-select: note: No developer tools were found, requesting install.", TOOLS),
        ("git pull", "You have not agreed to the Xcode license agreements. Please run", TOOLS),
        ("cat notes.txt; false", NO_XCRUN, "unknown"),
        ("make", 'xcrun: error: unable to find utility "foo", not a developer tool', "unknown"),
        ("git pull", f"{REMOTE} LibreSSL SSL_connect: SSL_ERROR_SYSCALL in x", "host-unreachable"),
        (
            "git fetch",
            "error: RPC failed; curl 56 LibreSSL SSL_read: SSL_ERROR_SYSCALL, errno 54",
            "host-unreachable",
        ),
        ("git pull", f"{REMOTE} LibreSSL/3.3.6: tlsv1 alert protocol version", "unknown"),
    ],
)
def test_its_wording_is_known(command, output, kind):
    assert explain(output, command=command, exit_code=1).kind == kind


@pytest.mark.parametrize(
    ("shell", "before", "changed"),
    [
        ("zsh", {}, [".zshrc"]),
        ("bash", {}, [".bashrc", ".bash_profile"]),
        ("bash", {".profile": "# . ~/.bashrc\n"}, [".bashrc", ".profile"]),
        ("bash", {".bash_profile": '[ -r ~/.bashrc ] && . "$HOME/.bashrc"\n'}, [".bashrc"]),
    ],
)
def test_a_login_shell_gets_the_functions(monkeypatch, shell, before, changed):
    monkeypatch.setenv("SHELL", needs(shell))
    monkeypatch.setattr(sys, "platform", "darwin")
    for name, text in before.items():
        (Path.home() / name).write_text(text)
    plan = setup.plan_install()
    assert [file.path.name for file in plan.files] == changed
    plan.carry_out()
    assert [problem for _, _, problem in health.installations()] == [None]
    setup.plan_uninstall().carry_out()
    left = (Path.home() / name for name in {*before, *changed})
    assert {path.name: path.read_text() for path in left if path.exists()} == before
