"""A real `detour ui`, and real failures for it to show."""

import json
import re
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.store import notices
from support import DETOUR


class Server:
    def __init__(self, *args):
        argv = [DETOUR, "ui", "--json", *map(str, args)]
        self.process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.origin, self.token, _ = self.url.rsplit("/", 2)
        self.port = httpx.URL(self.url).port
        # A connection that is used again could be closed as idle at that very moment.
        once = httpx.Limits(max_keepalive_connections=0)
        plain = {"trust_env": False, "verify": False}  # no proxy, and no certificates to load
        self.client = httpx.Client(base_url=self.url, timeout=120, limits=once, **plain)

    def get(self, name, **fields):
        return self.client.get(f"api/{name}", params=fields)

    def post(self, name, **fields):
        return self.client.post(f"api/{name}", json=fields, headers={"Origin": self.origin})

    def repositories(self, **fields):
        return self.get("overview", **fields).json()["repositories"]

    def only_notice(self):
        """The fields that a click on it sends."""
        [repository] = self.repositories()
        [notice] = repository["notices"]
        return {"repository": repository["id"], "id": notice["id"], "kind": notice["kind"]}

    def stop(self):
        """Returns what else it printed."""
        self.client.close()
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]


def detach(project):
    """A push from a detached HEAD, which waits for consent to be rescued."""
    project.commit({"a.txt": "one\n"})
    project.git("remote", "add", "origin", "../nowhere.git")
    project.git("switch", "-q", "--detach")
    commit = project.commit({"a.txt": "two\n"})
    assert project.json("run", "--", "git", "push")["status"] == "NEEDS_CONFIRMATION"
    return commit


def rescue_branches(project):
    return project.git("branch", "--list", "--format=%(refname:short)", "rescue/*").split()


def lock_index(project):
    project.commit({"a.txt": "one\n"})
    project.write({"a.txt": "two\n", ".git/index.lock": ""})
    assert project.json("run", "--", "git", "add", ".")["status"] == "NEEDS_CONFIRMATION"
    return project / ".git/index.lock"


def fail(project, text):
    """An unknown failure that prints `text`."""
    project.write({"error.txt": text.encode()})
    assert project.detour("run", "--", "sh", "-c", "cat error.txt; exit 3").returncode == 3


def repair(project):
    """A run whose fix removes an unused import from app.py."""
    project.commit({"app.py": "import os\n\nprint('<b>')\n"})
    assert project.json("run", "--", "ruff", "check", "--select=F", ".")["status"] == "REPAIRED"


def overhear(project, command):
    """A failure that an agent's hook saw, so that no run has looked for its fix."""
    done, root = project.call("sh", "-c", command), str(project.root)
    failure = Failure(done.stdout + done.stderr, command, done.returncode)
    found = diagnose(failure)
    return notices.leave(root, root, failure, found.kind, found.findings)


def journal_of(result):
    return Path(result["log"]).with_name("journal.jsonl")


def shifted(journal, by):
    """The text of a journal, with every time in it moved."""

    def shift(match):
        time = datetime.fromisoformat(match[0]) + by
        return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    return re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", shift, journal)


def copy_run(result, ago, **replacements):
    """Store a real run's journal again, as if it had run `ago` seconds earlier."""
    journal, by = journal_of(result), timedelta(seconds=-ago)
    began = datetime.strptime(result["run_id"][:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
    name = f"{began + by:%Y%m%d-%H%M%S}{result['run_id'][15:]}"
    text = shifted(journal.read_text(), by).replace(result["run_id"], name)
    for old, new in replacements.items():
        text = text.replace(old, new)
    (journal.parents[1] / name).mkdir()
    (journal.parents[1] / name / journal.name).write_text(text)
    return name


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def leave_notices(project, numbers):
    for number in numbers:
        failure = Failure(f"job {number} broke\n", f"make job-{number}", 2)
        notices.leave(str(project.root), str(project.root), failure, "unknown", ())
