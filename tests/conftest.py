import os
import sys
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
INHERITED = ("GIT_", "GH_", "GITHUB_", "DETOUR_", "XDG_", "LC_", "LANG", "VIRTUAL_ENV", "PYTEST_X")
INHERITED += ("CLAUDE", "CODEX", "GEMINI", "QWEN", "OPENCODE", "COPILOT", "BASH_ENV", "ZDOTDIR")
INHERITED += ("NO_COLOR", "FORCE_COLOR")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Give every test a home, a state folder and a git config of its own."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GITCONFIG)
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("DETOUR_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project.create(tmp_path / "project")
