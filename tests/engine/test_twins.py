"""Which other notices close with a fix, or with a command that passes."""

import os

import pytest

from detour.core.model import Failure, Finding
from detour.engine.twins import close_fixed, close_passed, twins_of
from detour.store import notices
from detour.store.scene import Checkout, Scene
from support.page import overhear

YAML = Finding("missing-dependency", "python", "No module named 'yaml'", code="ModuleNotFoundError")
SIX = YAML._replace(message="No module named 'six'")
CHALK = Finding("missing-dependency", "node", "Cannot find module 'chalk'", "a/index.js")
BEHIND = Finding("push-non-fast-forward", "git", "! [rejected] main -> main (fetch first)")
TEST = Finding("unknown", "pytest", "assert 1 == 2", "test_a.py", test="test_a.py::test_it")
SCENE = Scene((Checkout("/project", "main", "1"),), {}, "/env/bin/python")


def leave(root, command, findings, scene=SCENE):
    failure = Failure("error", command, 1)
    return notices.leave(root, root, failure, findings[0].kind, (*findings,), scene=scene)


def still_open(root):
    return sorted(notice.command for notice in notices.open_notices(str(root)))


@pytest.mark.parametrize(
    ("fixed", "other", "scene", "is_twin"),
    [
        ([YAML], [YAML._replace(path="tool.py")], SCENE, True),
        ([YAML, SIX], [SIX], SCENE._replace(interpreter="/env/bin/python3"), True),
        ([YAML], [YAML, SIX], SCENE, False),
        ([YAML], [YAML], SCENE._replace(interpreter="/other/bin/python"), False),
        ([YAML], [YAML], SCENE._replace(checkouts=(Checkout("/project", "feat", "2"),)), False),
        ([CHALK], [CHALK._replace(path="b/index.js")], SCENE, False),
        ([BEHIND], [BEHIND], SCENE, False),
        ([YAML], [YAML], SCENE._replace(checkouts=(Checkout("/project", "main", "2"),)), True),
        ([TEST], [TEST], SCENE, True),
        ([TEST], [TEST._replace(test="test_a.py::test_other")], SCENE, False),
        ([TEST._replace(test="")], [TEST._replace(test="")], SCENE, False),
    ],
)
def test_a_twin_has_no_fault_or_scene_of_its_own(tmp_path, fixed, other, scene, is_twin):
    root = str(tmp_path)
    notice, second = leave(root, "one", fixed), leave(root, "two", other, scene)
    assert twins_of(notice, root) == [second] * is_twin


def test_a_twin_stays_if_its_fault_was_left_or_it_has_failed_anew(tmp_path):
    root, again = str(tmp_path), CHALK._replace(line=9)
    faults = {"fixed": YAML, "left": SIX, "left on one line": CHALK, "anew": YAML}
    twins = [leave(root, name, [fault]) for name, fault in faults.items()]
    leave(root, "anew", [SIX])

    close_fixed(root, twins, [YAML, SIX, CHALK, again], [YAML, CHALK])

    assert still_open(root) == ["anew", "left", "left on one line"]


@pytest.mark.parametrize(
    ("env", "is_edited", "left"),
    [
        ({}, False, []),
        ({}, True, ["other file"]),
        ({"VIRTUAL_ENV": "/another"}, False, ["other file"]),
        (None, False, ["other file"]),
    ],
)
def test_a_pass_shows_a_package_installed_only_if_nothing_else_changed(
    tmp_path, env, is_edited, left
):
    root, own = str(tmp_path), YAML._replace(path="app.py")
    (tmp_path / "app.py").touch()
    notice = leave(root, "passes", [own])
    leave(root, "same file", [own])
    leave(root, "other file", [YAML._replace(path="tool.py")])
    os.utime(tmp_path / "app.py", (0, 2**32 * is_edited))

    close_passed(root, notice.id, env)

    assert still_open(root) == left


def test_a_repair_inside_a_run_closes_the_twins_of_what_it_fixed(project):
    project.commit({"a.py": "import os\n", "b.py": "import os\n"})
    for name in ("a.py", "b.py"):
        overhear(project, f"ruff check --select=F {name}")

    assert project.json("run", "--", "ruff", "check", "--select=F401", "a.py")["exit_code"] == 0

    assert still_open(project.root) == ["ruff check --select=F b.py"]


def test_a_test_that_was_mended_by_hand_closes_each_notice_of_it_alone(project):
    project.commit({"test_a.py": "def test_it():\n    assert 1 == 2\n"})
    for flag in ("-q", "-x"):
        project.detour("run", "--", "python", "-m", "pytest", "-p", "no:xdist", flag)
    assert len(still_open(project.root)) == 2
    project.write({"test_a.py": "def test_it():\n    pass\n"})

    project.detour("run", "--", "python", "-m", "pytest", "-p", "no:xdist", "-q")

    assert still_open(project.root) == []


@pytest.mark.parametrize("ending", ["merge --abort", "commit -am Merged"])
def test_a_conflicts_notice_stands_only_while_git_waits_there(project, ending):
    project.commit({"a.txt": "base\n"})
    project.git("branch", "other")
    project.commit({"a.txt": "ours\n"})
    project.git("switch", "other")
    project.commit({"a.txt": "theirs\n"})
    project.detour("run", "--", "git", "merge", "main")
    project.write({"a.txt": "both\n"}).git("add", "a.txt")
    assert [each["kind"] for each in project.json("status")["notices"]] == ["merge-conflict"]
    project.git(*ending.split())
    assert project.json("status")["notices"] == []
