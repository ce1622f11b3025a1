"""Each side adds a local package, so the real tools need no registry."""

import json
import os

import pytest

from support import needs
from support.conflicts import MERGE, run, state, stop_at

PACKAGES = ("aa", "bb", "cc")
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))  # before HOME moves


def python_project(name, dependencies):
    needed = "".join(f'    "{each}",\n' for each in dependencies)
    return f'[project]\nname = "{name}"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = [\n{needed}]\n'


def uv_files(first, last):
    sources = "".join(f'{name} = {{ path = "{name}" }}\n' for name in PACKAGES)
    files = {f"{name}/pyproject.toml": python_project(name, []) for name in PACKAGES}
    groups = f"[dependency-groups]\ndev = {json.dumps(last)}\n"
    return files | {
        "pyproject.toml": f"{python_project('app', first)}\n[tool.uv.sources]\n{sources}\n{groups}"
    }


def path_table(names):
    return "".join(f'{name} = {{ path = "{name}" }}\n' for name in names)


def poetry_files(first, last):
    files = {
        f"{name}/pyproject.toml": f'[tool.poetry]\nname = "{name}"\nversion = "1.0"\n'
        for name in PACKAGES
    }
    head = '[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\npython = ">=3.9"\n'
    return files | {
        "pyproject.toml": f"{head}{path_table(first)}\n[tool.poetry.group.dev.dependencies]\n{path_table(last)}"
    }


def cargo_files(first, last):
    def crate(name):
        return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n[lib]\npath = "lib.rs"\n'

    files = {f"{name}/Cargo.toml": crate(name) for name in PACKAGES}
    return files | {
        "Cargo.toml": f"{crate('app')}\n[dependencies]\n{path_table(first)}\n[dev-dependencies]\n{path_table(last)}"
    }


def node_files(first, last):
    scripts = {"preinstall": "test -z $FORBIDDEN || touch $FORBIDDEN"}
    files = {
        f"{name}/package.json": json.dumps({"name": name, "version": "1.0.0"}) for name in PACKAGES
    }
    manifest = {
        "name": "app",
        "dependencies": {name: f"file:{name}" for name in first},
        "scripts": scripts,
        "devDependencies": {name: f"file:{name}" for name in last},
    }
    return files | {"package.json": json.dumps(manifest, indent=2), ".gitignore": "node_modules\n"}


TOOLS = {
    "uv.lock": (uv_files, ("uv", "lock")),
    "poetry.lock": (poetry_files, ("poetry", "lock")),
    "Cargo.lock": (cargo_files, ("cargo", "update")),
    "package-lock.json": (node_files, ("npm", "install", "--package-lock-only", "--no-audit")),
    "pnpm-lock.yaml": (node_files, ("pnpm", "install", "--lockfile-only", "--no-frozen-lockfile")),
    "yarn.lock": (node_files, ("yarn", "install")),
}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name in (
        "UV_OFFLINE",
        "CARGO_NET_OFFLINE",
        "npm_config_offline",
        "YARN_DISABLE_SELF_UPDATE_CHECK",
    ):
        monkeypatch.setenv(name, "true")
    monkeypatch.setenv("POETRY_VIRTUALENVS_CREATE", "false")
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)


def add_a_package_on_each_side(project, lock):
    files, command = TOOLS[lock]
    needs(command[0])

    def commit(first, last):
        done = project.write(files(first, last)).call(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        project.commit()

    project.write({".gitattributes": "pnpm-lock.yaml -merge\n"})
    commit(["aa"], [])
    project.git("switch", "-qc", "theirs")
    commit(["aa"], ["cc"])
    project.git("switch", "-q", "main")
    commit(["aa", "bb"], [])


@pytest.mark.parametrize("lock", TOOLS)
@pytest.mark.long
def test_a_lock_file_is_regenerated_by_its_tool_without_scripts(project, monkeypatch, lock):
    add_a_package_on_each_side(project, lock)
    monkeypatch.setenv("FORBIDDEN", str(project / "script-ran"))

    result = run(project, *MERGE)

    assert result["status"] == "REPAIRED", result["handoff"]
    assert project.git("status", "--short") == ""
    monkeypatch.delenv("FORBIDDEN")
    merged = project.read(lock)
    (project / lock).unlink()
    project.call(*TOOLS[lock][1])
    assert merged == project.read(lock)


def test_a_tool_that_fails_leaves_the_conflict_as_it_was(project):
    add_a_package_on_each_side(project, "uv.lock")
    project.git("rm", "-rq", "cc")
    project.commit()
    left_by_git = stop_at(project, *MERGE)
    project.git("merge", "--abort")

    assert "could not regenerate uv.lock" in run(project, *MERGE)["handoff"]
    assert state(project) == left_by_git
