import contextlib
import fcntl
import gc
import os
import shutil
import signal
import sys
import termios
from pathlib import Path

import pytest

from support import Project

GITCONFIG = """\
[user]
    name = Detour Test
    email = test@example.invalid
[init]
    defaultBranch = main
[maintenance]
    autoDetach = false  # or each commit leaves a git running, which races what the test does next
"""
# All that tests inherit of the user's environment: where programs are, and the suite's own knobs.
INHERITED = ("PATH", "TMPDIR", "USER", "LOGNAME", "CI", "PYTEST_CURRENT_TEST", "INFERENCE_SAMPLES")
INHERITED += ("LD_LIBRARY_PATH", "GOROOT", "DEVELOPER_DIR", "SDKROOT")
VERSION_MANAGERS = ("ASDF_", "MISE_", "NIX_L", "PYENV_", "RUSTUP_", "VOLTA_")
SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "LANG": "C.UTF-8",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PYTEST_ADDOPTS": "-p no:anyio -p no:xdist -p no:xdist.looponfail",  # they double its start
    "PYTHONDONTWRITEBYTECODE": "1",  # or Python misses an edit of equal length in the same second
    "PYTHONUNBUFFERED": "1",
    "RUSTUP_AUTO_INSTALL": "0",
    "SHELL": shutil.which("bash") or "/bin/sh",
    "TERM": "xterm",
}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than the cores, which would otherwise idle whenever a test waits."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores + 2, 12)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collection makes lasts to the end, so the garbage collector need never search it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def ordinary_signals(request):
    """`nohup` and `&` make a process ignore signals, and every program that it starts too."""
    names = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGTSTP", "SIGTTIN", "SIGTTOU")
    ignored = [name for name in names if signal.getsignal(signal.Signals[name]) == signal.SIG_IGN]
    if ignored and hasattr(request.config, "workerinput"):
        os.setsid()  # so that the run still outlives its terminal
    handlers = {"SIGINT": signal.default_int_handler, "SIGHUP": lambda *_: None}
    for name in ignored:
        signal.signal(signal.Signals[name], handlers.get(name, signal.SIG_DFL))


@pytest.fixture(scope="session", autouse=True)
def no_terminal(request):
    """Or Detour would hand the user's terminal to its steps. Ctrl-C still reaches a worker."""
    if hasattr(request.config, "workerinput"):
        with contextlib.suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
            fcntl.ioctl(terminal, termios.TIOCNOTTY)


@pytest.fixture(scope="session", autouse=True)
def plain_environment():
    os.umask(0o022)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name not in INHERITED and not name.startswith(VERSION_MANAGERS):
                patch.delenv(name)
        for name, value in SETTINGS.items():
            patch.setenv(name, value)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Give every test a home, a state folder and a git config of its own."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GITCONFIG)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("DETOUR_STATE_DIR", str(home / "state"))
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project.create(tmp_path / "project")
