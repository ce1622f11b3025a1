"""What a release recorded of its git fixes must be undone by every later one.

In a sample, `before` builds a repository, `fix` does to it with plain git what the detour did, and
`stored` is the checkpoint that the detour wrote. Add a file per format; never edit one.
"""

import base64
import json
from pathlib import Path

import pytest

from detour.store.state import state_folder
from support.remotes import state

SAMPLES = {
    f"{path.stem} {name}": sample
    for path in sorted(Path(__file__).parent.glob("git-entries-*.json"))
    for name, sample in json.loads(path.read_text()).items()
}
RUN = "20260105-120827-848e3e21"
# The same people at the same moment make the same commits as when the samples were recorded.
FIXED = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in {
        "NAME": "A",
        "EMAIL": "a@example.invalid",
        "DATE": "1767614907 +0000",
    }.items()
}


def shell(project, lines):
    done = project.call("sh", "-ec", "\n".join(lines), env={**FIXED, "GIT_EDITOR": "true"})
    assert done.returncode == 0, done.stderr


def store(project, files):
    folder = Path(state_folder(project.root))
    checkpoint = folder / "runs" / RUN / "fix-0001"
    checkpoint.mkdir(parents=True)
    for name, content in files.items():
        if isinstance(content, list):
            text = "".join(content).replace("@ROOT@", str(project.root))
            (checkpoint / name).write_text(text.replace("@FIX@", str(checkpoint)))
        else:
            (checkpoint / name).write_bytes(base64.b64decode(content))
    event = {"time": "2026-01-05T12:08:27.544Z", "run_id": RUN}
    start = {**event, "event": "run-start", "format": 1, "cwd": str(project.root)}
    end = {**event, "event": "run-end", "status": "REPAIRED", "exit_code": 0}
    checkpoint.with_name("journal.jsonl").write_text(f"{json.dumps(start)}\n{json.dumps(end)}\n")


def everything(project):
    listings = [project.git(*words.split()) for words in ("for-each-ref", "config --local -l")]
    marks = (project / ".git" / name for name in ("index.lock", "MERGE_HEAD", "MERGE_MSG"))
    return state(project), listings, [path.read_bytes() for path in marks if path.exists()]


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_stored_git_fix_is_undone(project, sample):
    shell(project, sample["before"])
    before = everything(project)
    shell(project, sample["fix"])
    assert everything(project) != before
    store(project, sample["stored"])

    assert project.json("undo", RUN).get("left") == []

    assert everything(project) == before


def test_every_kind_of_git_entry_has_a_sample():
    lines = (line for sample in SAMPLES.values() for line in sample["stored"]["manifest.jsonl"])
    assert {json.loads(line).get("kind") for line in lines} >= {
        *("continuation", "head_and_index", "lock", "prune", "rebase", "rescue", "resolution"),
        *("staging", "stash", "stash_drop", "tracking"),
    }
