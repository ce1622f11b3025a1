import json
import os
import random
import shutil
from pathlib import Path

import pytest

from detour.git.worktree import Worktree
from detour.store import journal, jsonl
from detour.store.history import stored_runs
from support import Project
from support.runs import events, start

BROKEN = {"test_a.py": "def test_a():\n    assert os.sep\n"}
UNWRITABLE = {"DETOUR_STATE_DIR": "/dev/null/state"}


def test_state_is_private_and_outside_the_worktree(project):
    project.detour("run", "--", "true")
    assert Path(os.environ["DETOUR_STATE_DIR"]).stat().st_mode & 0o777 == 0o700
    assert [path.name for path in project.root.iterdir()] == [".git"]


def test_an_unwritable_state_folder_falls_back_to_one_that_git_ignores(project):
    project.commit(BROKEN)
    assert project.json("run", "--", "pytest", env=UNWRITABLE)["status"] == "REPAIRED"
    assert project.git("status", "--porcelain", "--", ".detour") == ""
    assert project.detour("undo").returncode == 0  # a reader sees both places
    assert project.read("test_a.py") == BROKEN["test_a.py"]


@pytest.mark.parametrize("how", ["copied", "linked", "tracked"])
def test_a_planted_state_folder_is_never_used(project, tmp_path, how):
    project.commit(BROKEN)
    project.json("run", "--", "pytest", env=UNWRITABLE)
    if how == "tracked":
        project.git("add", "--force", ".detour")
    else:
        (project / ".detour").rename(tmp_path / "elsewhere")
        plant = shutil.copytree if how == "copied" else os.symlink
        plant(tmp_path / "elsewhere", project / ".detour")
    assert project.json("undo")["error_type"] == "NOTHING_TO_UNDO"
    assert [issue["code"] for issue in project.json("doctor")["issues"]] == ["foreign_state"]
    project.write(BROKEN)
    result = project.json("run", "--", "pytest", env=UNWRITABLE)
    assert (result["status"], result["exit_code"]) == ("FAILED", 1)
    assert "was not made by Detour" in result["handoff"]
    assert project.read("test_a.py") == BROKEN["test_a.py"]


def test_a_folder_without_git_is_repaired_and_undone(tmp_path):
    folder = Project(tmp_path).write({f"-é a/{name}": text for name, text in BROKEN.items()})
    assert folder.json("run", "--", "pytest")["status"] == "REPAIRED"
    assert folder.json("undo")["restored"] == ["-é a/test_a.py"]


def test_32_runs_at_once_lose_no_event(project):
    runs = [start(project, "run", "--", "echo", str(number)) for number in range(32)]
    assert [run.wait(120) for run in runs] == [0] * 32
    names = ["run-start", "unit-start", "command-start", "command-end", "unit-end", "run-end"]
    stored = stored_runs(str(project.root))
    assert [[event.event for event in run.events] for run in stored] == [names] * 32
    assert project.json("status")["interrupted"] == []


def test_old_runs_are_pruned_but_not_those_that_can_be_undone(project):
    project.commit(BROKEN)
    repaired = project.json("run", "--", "pytest")["run_id"]
    for _ in range(2 * journal.KEPT_RUNS):
        journal.Journal.create(str(project.root)).close()
    assert journal.KEPT_RUNS <= len(stored_runs(str(project.root))) < 1.3 * journal.KEPT_RUNS
    assert project.json("undo")["run_id"] == repaired


@pytest.mark.parametrize("seed", range(30))
def test_a_torn_line_costs_only_itself(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "journal"
    jsonl.append(str(path), {"n": 1}, {"n": 2, "text": "é\n" * 9})
    path.write_bytes(path.read_bytes()[: -rng.randint(2, 60)] + b"\0" * rng.randint(0, 3))
    jsonl.append(str(path), {"n": 3})
    assert jsonl.read(str(path)) == ([{"n": 1}, {"n": 3}], 1)


def test_a_journal_from_a_newer_version_is_not_guessed_at(project):
    project.commit(BROKEN)
    result = project.json("run", "--", "pytest")
    path = Path(result["log"]).with_name("journal.jsonl")
    path.write_text(json.dumps({"event": "run-start", "format": 99}) + "\n")
    assert project.json("undo")["error_type"] == "NEWER_FORMAT"
    assert events(project, "run-start") == []
    assert project.detour("run", "--", "true").stderr == ""


def test_a_printed_path_must_fit_exactly_one_file(project):
    project.write({"a/app.py": "", "b/app.py": "", "b/only.py": "", "node_modules/x.py": ""})
    (project / "out.py").symlink_to(os.__file__)

    def locate(printed, where="."):
        return Worktree(project.root).locate(printed, [project / where])

    assert locate("app.py", "b") == project / "b/app.py"
    assert locate("only.py") == locate("/ci/checkout/b/only.py") == project / "b/only.py"
    for printed in ("app.py", "out.py", "node_modules/x.py", "../x", ".git/HEAD", "a\0"):
        assert locate(printed) is None
