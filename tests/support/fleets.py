"""A folder with a fleet's detour.toml, its list, and real repositories beside it."""

import contextlib
import json
import signal
import subprocess

import psutil

from support import DETOUR, Project, wait_until

# Each repository's check.sh decides how it fares. The detours need no tool but the shell.
CONFIG = """
[[steps]]
id = "check"
run = "sh check.sh"

[detours.regenerate]
match = "schema is out of date"
fix = "cp schema.in schema.out"
changes = ["schema.out"]
safety = "auto"

[detours.relicense]
match = "licence is out of date"
fix = "echo MIT > LICENCE"
changes = ["LICENCE"]
"""
SCHEMA = "cmp -s schema.in schema.out || { echo 'schema is out of date'; exit 1; }\n"
LICENCE = "grep -q MIT LICENCE || { echo 'licence is out of date'; exit 1; }\n"
PASSES = {"check.sh": "true\n"}
FAILS = {"check.sh": 'echo "error: no route to the moon from $PWD/a after $$ ms"; exit 3\n'}
STALE = {"check.sh": SCHEMA, "schema.in": "new\n", "schema.out": "old\n"}
UNLICENSED = {"check.sh": LICENCE, "LICENCE": "none\n"}
KILLS_ITS_PROCESS = {"check.sh": 'kill -9 "$FLEET_PROCESS"; sleep 600\n'}


class Fleet:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = Project(self.root / "fleet")
        self.configure(CONFIG.replace("sh check.sh", "FLEET_PROCESS=$PPID sh check.sh"))
        self.entries = []
        self.started = []

    def configure(self, text):
        self.home.write({"detour.toml": text})
        assert self.home.detour("trust").returncode == 0

    def add(self, name, files, url=False):
        repo = Project.create(self.root / name)
        repo.commit(files)
        self.list(repo.root.as_uri() if url else f"../{name}")
        return repo

    def list(self, entry):
        self.entries.append(entry)
        self.home.write({"repos.txt": "\n".join(self.entries)})

    def run(self, *args, **options):
        return self.home.detour("fleet", "run", "repos.txt", *args, **options)

    def json(self, *args, **options):
        done = self.run("--json", *args, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def start(self, *args, program=(DETOUR,)):
        """`detour fleet ARGS` in the background."""
        process = subprocess.Popen(
            [*program, "fleet", *args],
            cwd=self.home.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Tests that run as a shell's background job inherit it ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()

    def counted(self, name):
        """Files for a repository that passes, and notes each run in `visits`."""
        return {"check.sh": f"echo {name} >> {self.root}/visits\n"}

    @property
    def visits(self):
        return (self.root / "visits").read_text().split()

    def hangs_once(self):
        """Files for a repository whose first run ignores signals, forks a daemon and hangs."""
        pids = self.root / "pids"
        script = f"""
            test -e {pids} && exit 0
            trap '' INT TERM
            python -c 'import os, time; os.setsid(); time.sleep(600)' > /dev/null 2>&1 &
            echo $$ $! $FLEET_PROCESS > {pids}.new; mv {pids}.new {pids}
            sleep 600
        """
        return {"check.sh": script}

    def hanging(self):
        wait_until((self.root / "pids").exists, 90)
        return [psutil.Process(int(pid)) for pid in (self.root / "pids").read_text().split()]


def statuses(report):
    return [each["status"] for each in report["repositories"]]


def approvals(report):
    return [group["approval"] for group in report["groups"] if group["approval"]]


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
