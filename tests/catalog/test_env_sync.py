"""Installed versions follow the pins: with their own consent, and only where that helps."""

import json
import os
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from detour.ecosystems.python.dependencies.pinned import choose_pin
from support import Project, needs
from support.drift import do, left, package, pyproject, repaired, undo, unit_test
from support.registry import Registry
from support.wheels import SITE, Index, activate, installed, make_venv

ALLOW = ("--allow", "env-sync")
TEST = ("python", "-B", "-m", "unittest")
# Detour dies as it moves an installed file out of the way for the third time.
KILLER = """
import os, sys
moves = []
def hear(event, args):
    if event == "os.rename" and ".detour-staging" in str(args[1]):
        moves.append(args)
        if len(moves) == 3:
            os.kill(os.getpid(), 9)
sys.addaudithook(hear)
"""


@pytest.fixture
def behind(project, tmp_path, monkeypatch):
    """cache 5.1 is installed beside an extra package. 5.2 is pinned, and needs another."""
    index = Index(tmp_path / "index", monkeypatch)
    script = "[console_scripts]\ncache = cache:main\n"
    old = {"cache/__init__.py": "V = 1\n", "cache/gone/__init__.py": "NEW = 1\n"}
    index.add("cache", "5.1", old, entry_points=script)
    new = {"cache/__init__.py": "V = NEW = 2\ndef main(): print(V)\n"}
    index.add("cache", "5.2", new, ["clock"], script)
    for name, version in (("clock", "1.0"), ("clock", "2.0"), ("extra", "1.0")):
        index.add(name, version)
    activate(make_venv(project / ".venv"), monkeypatch)
    do(
        project,
        needs("uv"),
        "pip",
        "install",
        "-p",
        ".venv",
        "--link-mode=copy",
        "cache==5.1",
        "extra",
    )
    pins = "\ufeffCache==5.2  # newer\r\nclock==1.0\r\nextra==9 ; sys_platform == 'win32'\r\n"
    test = unit_test("from cache import NEW", "pass")
    project.commit({"requirements.txt": pins.encode(), "test_it.py": test})
    return project


def test_it_takes_its_own_consent_and_changes_only_what_differs(behind):
    before = behind.snapshot()
    waiting = behind.json("run", "--yes", "--", *TEST)
    assert (waiting["status"], behind.snapshot()) == ("NEEDS_CONFIRMATION", before)
    assert "cache (installed 5.1, pinned 5.2)" in waiting["handoff"]

    command = waiting["handoff"].partition("`detour fix ")[2].partition("`")[0]
    assert behind.detour("fix", *command.split()).returncode == 0

    assert installed(behind / ".venv") == {"cache": "5.2", "clock": "1.0", "extra": "1.0"}
    assert do(behind, "cache") == "2\n"
    assert not (behind / ".venv" / SITE / "cache/gone").exists()
    undo(behind, before)


@pytest.mark.long
def test_pip_does_it_too(behind):
    make_venv(behind / ".venv", "pip")
    repaired(behind, *TEST, allow=ALLOW)
    assert do(behind, "cache") == "2\n"
    assert behind.detour("undo").returncode == 0
    assert installed(behind / ".venv")["cache"] == "5.1"


@pytest.mark.parametrize("way_out", ["undo", "resume"])
def test_a_kill_in_the_middle_is_made_whole(behind, tmp_path, way_out):
    before = behind.snapshot()
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    killed = behind.detour("run", *ALLOW, "--", *TEST, env={"PYTHONPATH": str(tmp_path)})
    half = {name for name in behind.snapshot() if ".detour-staging" not in name}
    assert killed.returncode == -9
    assert half < before.keys()

    if way_out == "undo":
        undo(behind, before)
    else:
        assert behind.json("resume", *ALLOW)["status"] == "REPAIRED"
        assert installed(behind / ".venv") == {"cache": "5.2", "clock": "1.0", "extra": "1.0"}
        undo(behind, before)


def test_drift_beside_a_bug_is_mentioned_and_not_mended(behind):
    behind.write({"test_it.py": unit_test("", "assert 1 == 2")})
    assert "may be unrelated: cache (installed 5.1" in left(behind, *TEST, allow=ALLOW)
    behind.write({"test_it.py": unit_test("import cache", "assert cache.V == 3")})
    assert "`detour run --allow env-sync` tries" in left(behind, *TEST)
    assert "rolled back" in left(behind, *TEST, allow=ALLOW)


def test_a_patched_or_editable_package_stays(behind):
    source = behind / ".venv" / SITE / "cache/__init__.py"
    source.write_text("V = 3\n")
    assert "cache/__init__.py was changed after the install" in left(behind, *TEST, allow=ALLOW)
    source.write_text("V = 1\n")
    behind.write({f".venv/{SITE}/cache-5.1.dist-info/direct_url.json": "{}"})
    assert "It is editable" in left(behind, *TEST, allow=ALLOW)


def test_a_lock_outranks_its_export(behind):
    behind.write({"pyproject.toml": pyproject("cache"), "requirements.txt": "cache==5.1\n"})
    do(behind, "uv", "lock")
    repaired(behind, *TEST, allow=ALLOW)
    assert installed(behind / ".venv") == {"cache": "5.2", "clock": "2.0", "extra": "1.0"}


@pytest.mark.parametrize(
    ("declared", "locked", "answer"),
    [
        (["==2"], [], ("==2", False)),
        ([">=2"], [], (">=2", False)),
        ([">=0", "==2"], [], ("==2", False)),
        (["==1", "==2"], [], None),
        (["==2", "==3"], [], None),
        ([">=0"], ["==2"], ("==2", False)),
        ([">=2"], ["==1"], (">=2", True)),
        (["<2"], ["==2"], None),
        (["==1.0.0"], [], None),
    ],
)
def test_which_pin_holds_when_1_is_installed(declared, locked, answer):
    rows = (
        [(Path("pyproject.toml"), Requirement(f"a{s}")) for s in each]
        for each in (declared, locked)
    )
    found = choose_pin("1", *rows, bool(locked))
    assert (found and (str(found.requirement.specifier), found.is_lock_stale)) == answer


@pytest.mark.parametrize(
    "lock_only",
    [
        "npm install --package-lock-only",
        "pnpm install --lockfile-only",
        "bun install --lockfile-only",
    ],
)
@pytest.mark.long
def test_node_keeps_extras_builds_and_patches(project, tmp_path, monkeypatch, lock_only):
    manager, registry = needs(lock_only.split()[0]), Registry(tmp_path / "registry", monkeypatch)
    registry.add("kept")
    for version in ("1.0.0", "2.0.0"):
        code = f"#!/usr/bin/env node\nexports.v{version[0]} = () => console.log('{version}');"
        code += f"if (require.main === module) exports.v{version[0]}();"
        registry.add("@acme/ms", version, code, bin={"ms": "index.js"})
    project.write({"package.json": package(dependencies={"@acme/ms": "1.0.0", "kept": "1"})})
    do(project, manager, "install")
    project.write({"package.json": package(dependencies={"@acme/ms": "2.0.0", "kept": "1"})})
    do(project, *lock_only.split())
    project.commit({".gitignore": "node_modules\n", "app.js": "require('@acme/ms').v2();\n"})
    mine = {"node_modules/extra/package.json": package("extra"), "node_modules/kept/built": "1"}
    source = project.write(mine) / "node_modules/@acme/ms/index.js"
    published = source.read_bytes()

    if "bun" not in lock_only:
        source.write_bytes(published + b"// mine")
        assert "index.js was changed after the install" in left(
            project, "node", "app.js", allow=ALLOW
        )
        source.write_bytes(published)
    before = project.snapshot()
    repaired(project, "node", "app.js", allow=ALLOW)

    assert do(project, "node_modules/.bin/ms") == "2.0.0\n"
    assert {name: project.read(name) for name in mine} == mine
    assert not [name for name, (data, _) in project.snapshot().items() if b"/detour-" in data]
    undo(project, before)


def test_an_environment_that_only_a_recipe_names(behind, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    behind.write({"Makefile": "check:\n\t@.venv/bin/python -m unittest\n"})
    monkeypatch.setenv(
        "PATH", os.path.dirname(os.path.realpath(sys.executable)), prepend=os.pathsep
    )
    repaired(behind, needs("make"), "check", allow=ALLOW)


def test_npm_sees_a_version_that_now_belongs_in_a_member(project):
    lock = {"node_modules/ms": {"version": "1.0.0"}, "app/node_modules/ms": {"version": "2.0.0"}}
    project.write({"package.json": package(workspaces=["app"]), "app/a.js": "null.x"})
    project.write({"package-lock.json": json.dumps({"packages": lock})})
    project.write({"app/package.json": package("app", dependencies={"ms": "^2"})})
    project.write({"node_modules/ms/package.json": package("ms")})
    assert "ms (installed 1.0.0, pinned 2.0.0)" in left(project, needs("node"), "app/a.js")


@pytest.mark.parametrize("place", ["../side", ".worktrees/side"])
def test_another_checkouts_environment_stays(behind, place):
    behind.git("worktree", "add", "-q", place)
    side = Project((behind / place).resolve())
    assert f"belongs to {behind.root}" in left(side, *TEST, allow=ALLOW)
    assert installed(behind / ".venv")["cache"] == "5.1"


def test_a_command_that_starts_nothing_of_the_projects_starts_no_python_there(project):
    project.write({"Makefile": "test:\n\t.venv/bin/pytest\n", "requirements.txt": "six\n"})
    project.write({".venv/pyvenv.cfg": "", ".venv/bin/python": "#!/bin/sh\n: > ran\n"})
    (project / ".venv/bin/python").chmod(0o755)
    path = f"{os.path.dirname(os.path.realpath(sys.executable))}:{os.defpath}"
    assert ".venv" not in left(project, "cp", "Makefile", "no/place", env={"PATH": path})
