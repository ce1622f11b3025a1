"""What tests in every folder share."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

DETOUR = str(Path(sys.executable).with_name("detour"))
REPOSITORY = Path(__file__).resolve().parents[2]
CACHES = {".git", "__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache"}


def needs(program):
    """The path of an outside program. Without it a test skips, or fails under CI."""
    return shutil.which(program) or lacks(program)


def lacks(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed; .ci/run should have installed it")
    pytest.skip(f"needs {what} on PATH; .ci/run shows how to install it")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


class Project:
    """A real folder, with real git and the real `detour` command."""

    def __init__(self, root):
        self.root = Path(root).resolve()

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        project = cls(root)
        project.git("init", "-q")
        return project

    def __truediv__(self, name):
        return self.root / name

    def write(self, files):
        """Write {name: content}; text is dedented, bytes are written as they are."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path.write_bytes(content)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def git(self, *args):
        done = self.call("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def call(self, *argv, input="", env=None, cwd=".", timeout=180):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            input=input or None,
            stdin=None if input else subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )

    def detour(self, *args, **options):
        return self.call(DETOUR, *args, **options)

    def json(self, command, *args, **options):
        """The object that `detour COMMAND --json ARGS` prints."""
        done = self.detour(command, "--json", *args, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def snapshot(self):
        """Every file's bytes and mode, without git's own files and caches."""
        return {
            str(path.relative_to(self.root)): (path.read_bytes(), path.stat().st_mode)
            for path in self.root.rglob("*")
            if path.is_file() and CACHES.isdisjoint(path.relative_to(self.root).parts)
        }
