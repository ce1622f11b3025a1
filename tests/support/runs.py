"""Runs in the background, and flows to give them."""

import json
import os
import subprocess
from pathlib import Path

import psutil

from detour.store.state import state_folder
from support import DETOUR, wait_until


def start(project, *args, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
    return subprocess.Popen([DETOUR, *args], cwd=project.root, **options)


def flow(*steps, extra=""):
    """The text of a detour.toml. Each step is a dict of its keys."""
    tables = (
        "[[steps]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in step.items())
        for step in steps
    )
    return extra + "\n" + "\n".join(tables)


def trusted(project, text):
    project.write({"detour.toml": text})
    done = project.detour("trust")
    assert done.returncode == 0, done.stderr
    return project


def pid_in(path):
    return int(wait_until(lambda: path.exists() and path.read_text().strip()))


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def watcher_of(process):
    children = psutil.Process(process.pid).children()
    return next(child for child in children if "detour-watcher" in child.cmdline())


def events(project, *names):
    return [each for each in project.json("log")["events"] if each["event"] in names]


def put_state(project, files):
    """Write {name: lines} into the project's state folder, as a release left them."""
    for name, lines in files.items():
        path = Path(state_folder(project.root), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines))


def stored_bytes():
    """Everything in the state folder."""
    files = Path(os.environ["DETOUR_STATE_DIR"]).rglob("*")
    return b"".join(path.read_bytes() for path in files if path.is_file())
