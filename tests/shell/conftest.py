import os
import subprocess
from pathlib import Path

import pytest

from detour.shell import functions_file, write_functions
from support import needs

QUIET_START = {"bash": ["--norc"], "zsh": ["-f"], "fish": ["--no-config"]}


class Shell:
    """A real shell with the functions, as an agent starts one: no terminal, one line."""

    def __init__(self, name, project, programs):
        self.name, self.project, self.programs = name, project, programs
        self.argv = [needs(name), *QUIET_START[name]]
        self.status = "$status" if name == "fish" else "$?"

    @property
    def load(self):
        return f"source '{functions_file(self.name)}'"

    def program(self, name, script, folder=None):
        path = Path(folder or self.programs, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def configure(self, text):
        path = Path.home() / ".config/detour/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        write_functions()
        return path

    def __call__(self, line, before="", **options):
        return self.project.call(*self.argv, "-c", f"{before}\n{self.load}\n{line}", **options)

    def start(self, line):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        argv = [*self.argv, "-c", f"{self.load}\n{line}"]
        return subprocess.Popen(argv, cwd=self.project.root, start_new_session=True, **pipes)


@pytest.fixture
def shell_named(project, tmp_path, monkeypatch):
    for name in ("AI_AGENT", "OPENCODE", "QWEN_CODE", "BASH_ENV", "ZDOTDIR", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)
    programs = tmp_path / "programs"
    programs.mkdir()
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write_functions()
    return lambda name: Shell(name, project, programs)


@pytest.fixture(params=QUIET_START)
def shell(request, shell_named):
    return shell_named(request.param)


@pytest.fixture(params=["bash", "zsh"])
def bourne(request, shell_named):
    return shell_named(request.param)


@pytest.fixture
def bash(shell_named):
    """For what Detour does alike in every shell."""
    return shell_named("bash")
