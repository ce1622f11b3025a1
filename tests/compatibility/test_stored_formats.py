"""What a release stored must open in every later one. Add a sample per format; never edit one."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from detour.store import notices
from detour.store.checkpoint import Checkpoint
from detour.store.state import state_folder
from support.runs import put_state

SAMPLES = sorted(Path(__file__).parent.glob("format-*.json"))


@pytest.fixture(params=SAMPLES, ids=lambda path: path.stem)
def stored(project, request):
    """A flow that repaired its first step and was killed in its second, and one notice."""
    sample = json.loads(request.param.read_text().replace("@ROOT@", str(project.root)))
    project.write(sample["project"])
    put_state(project, sample["state"])
    return project


def test_its_runs_and_notices_are_read_whole(stored):
    status = stored.json("status")
    assert [(run["unit_id"], run["last_output"][-7:]) for run in status["interrupted"]] == [
        ("build", "halfway")
    ]
    assert [(each["id"], each["command"]) for each in status["notices"]] == [
        ("f6ce3b4", "git push")
    ]
    assert len(stored.json("log")["events"]) == 20
    assert "+import os" in stored.detour("log").stdout
    assert [each["code"] for each in stored.json("doctor")["issues"]] == ["stale_crash_lock"]


def test_its_fix_is_undone(stored):
    assert stored.json("undo")["restored"] == ["test_a.py"]
    assert stored.read("test_a.py") == "def test_a():\n    assert os.sep\n"


def test_its_flow_is_resumed(stored):
    result = stored.write({"ready": ""}).json("resume")
    assert [step["status"] for step in result["steps"]] == ["REPAIRED", "PASSED"]
    assert result["detour_attempts"] == {"import-fix": 1}


def test_state_is_looked_for_where_it_was_put(project):
    assert state_folder("/srv/café").endswith("/state/worktrees/café-5d4abe8c7853963d")
    assert notices.notice_id("git push", "/srv/café") == "1e731b4"
    config = project.write({"detour.toml": 'notify = "true"\n'}) / "detour.toml"
    record = Path(
        os.environ["DETOUR_STATE_DIR"], "trust", hashlib.sha256(bytes(config)).hexdigest()
    )
    record.parent.mkdir()
    record.write_text(hashlib.sha256(config.read_bytes()).hexdigest())
    assert project.json("doctor")["issues"] == []


@pytest.mark.parametrize(
    ("kind", "field", "named", "removed"),
    [
        ("program_alias", "alias", "bin/python", "bin/python"),
        ("mypy_cache", "folder", "cache", "cache/3.11/cache.0.db"),
    ],
)
def test_a_stored_entry_that_names_one_path(project, tmp_path, kind, field, named, removed):
    project.write({removed: "x", "cache/CACHEDIR.TAG": "# created by mypy"})
    entry = {"entry": 0, "kind": kind, "data": {field: str(project / named)}}
    (tmp_path / "manifest.jsonl").write_text(json.dumps(entry))
    assert Checkpoint(tmp_path, project.root).reverse("undone") == []
    assert not (project / removed).exists()
