"""An install that a release recorded must be undone by every later one. Never edit a sample.

Each sample holds a project just after a fix, its run's state, and the project as it was before.
"""

import json
from pathlib import Path

import pytest

from support.runs import put_state

SAMPLES = sorted(Path(__file__).parent.glob("packages-*.json"))
SITE = ".venv/lib/python3.11/site-packages"
INSTALLED_LATER = {
    "python": {f"{SITE}/later-1.dist-info/METADATA": "Name: later\nRequires-Dist: six\n"},
    "node": {"node_modules/later/package.json": "{}"},
    "environment": {f"{SITE}/later-1.dist-info/METADATA": "Name: later\n"},
}

pytestmark = [
    pytest.mark.parametrize("samples", SAMPLES, ids=lambda path: path.stem),
    pytest.mark.parametrize("kind", INSTALLED_LATER),
]


@pytest.fixture
def sample(project, samples, kind):
    sample = json.loads(samples.read_text().replace("@ROOT@", str(project.root)))[kind]
    project.write(sample["project"])
    for name in sample["project"]:
        (project / name).chmod(0o644)
    for name, target in sample["links"].items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).symlink_to(target)
    put_state(project, sample["state"])
    return sample


def texts(project):
    return {name: data.decode() for name, (data, _) in project.snapshot().items()}


def test_exactly_what_was_installed_is_removed(project, sample):
    assert project.json("undo")["complete"]
    assert texts(project) == sample["undone"]


def test_what_a_later_package_may_need_stays(project, sample, kind):
    project.write(INSTALLED_LATER[kind])
    before = texts(project)
    assert "later" in project.json("undo")["message"]
    assert texts(project) == before
