"""A run of each kind, as a release really stored it. Add a file per format; never edit one.

In a sample, `before` and `after` are the project's files around the run.
"""

import json
from pathlib import Path

import pytest

from support.runs import put_state

FORMATS = sorted(Path(__file__).parent.glob("runs-*.json"))
RUNS = {
    "command": ("REPAIRED", "import-fix"),
    "fix from output": ("FIX_APPLIED", "lint-fix"),
    "patch": ("PASSED", "patch"),
    "own detour": ("FIX_APPLIED", "own"),
    "killed command": ("interrupted", "import-fix"),
    "killed own detour": ("interrupted", "own"),
    "killed unit": ("interrupted", None),
}


@pytest.fixture(params=FORMATS, ids=lambda path: path.stem)
def restore(project, request):
    def restore(name):
        sample = json.loads(request.param.read_text().replace("@ROOT@", str(project.root)))[name]
        put_state(project.write(sample["after"]), sample["state"])
        return sample

    return restore


@pytest.mark.parametrize("name", RUNS)
def test_it_is_listed_and_undone(project, restore, name):
    sample, (status, detour) = restore(name), RUNS[name]
    [journal] = [lines for path, lines in sample["state"].items() if path.endswith("journal.jsonl")]

    assert project.detour("log").stdout.split()[1] == status
    assert project.json("log")["events"] == [*map(json.loads, journal)]
    assert len(project.json("status")["interrupted"]) == (status == "interrupted")

    assert project.json("undo").get("undone") == (detour and [detour])
    assert {name: project.read(name) for name in sample["before"]} == sample["before"]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("killed command", "status", "PASSED"),
        ("killed own detour", "status", "REPAIRED"),
        ("killed unit", "error_type", "CANNOT_RESUME"),
    ],
)
def test_it_is_resumed(project, restore, name, field, value):
    restore(name)
    project.write({"ready": ""}).detour("trust")
    assert project.json("resume", "--yes")[field] == value
