import os
import random
import signal
import sys

import pytest

from detour.core.errors import DetourError, FileChangedError
from detour.store.checkpoint import Checkpoint


def run_folder(project):
    folder = project.root.parent / "state/runs/one"
    folder.mkdir(parents=True, exist_ok=True)
    return str(folder)


def begin(project, together=False):
    return Checkpoint.create(run_folder(project), project.root, "test", together)


def reopened(project):
    return Checkpoint.of_run(run_folder(project), project.root)[-1]


def test_bytes_modes_links_and_absence_come_back(project):
    project.write({"é -a b.sh": b"\xef\xbb\xbfone\r\n", "gone": "x", "target": "t"})
    (project / "é -a b.sh").chmod(0o750)
    (project / "link").symlink_to("target")
    before, checkpoint = project.snapshot(), begin(project)
    checkpoint.write(project / "é -a b.sh", b"\xef\xbb\xbfone\r\n", b"two")
    checkpoint.write(project / "gone", b"x", None)
    checkpoint.write(project / "new/deep/file", None, b"new")
    with checkpoint.guard([project / "link"]):
        (project / "link").unlink()
        (project / "link").write_text("no longer a link")
    assert (project / "é -a b.sh").stat().st_mode & 0o777 == 0o750
    assert reopened(project).reverse("undone") == []
    assert project.snapshot() == before
    assert os.readlink(project / "link") == "target"
    assert not (project / "new").exists()


def test_a_write_refuses_a_file_that_has_changed_or_lies_outside(project):
    project.write({"a": "mine"})
    (project / "out").symlink_to(project.root.parent)
    with pytest.raises(FileChangedError):
        begin(project).write(project / "a", b"as proposed", b"fixed")
    with pytest.raises(DetourError, match="outside the project"):
        begin(project).write(project / "out/escaped", None, b"x")
    assert project.read("a") == "mine"
    assert not (project / "out/escaped").exists()


def test_an_edit_made_while_the_copies_are_being_saved_survives(project, monkeypatch):
    project.write({"a": "old"})
    checkpoint = begin(project)
    monkeypatch.setattr(os, "fsync", lambda _: project.write({"a": "mine"}))
    with pytest.raises(FileChangedError):
        checkpoint.write(project / "a", b"old", b"fixed")
    assert reopened(project).reverse("rolled-back") == []
    assert project.read("a") == "mine"


@pytest.mark.parametrize(("together", "other"), [(False, "1"), (True, "2")])
def test_someones_later_edit_is_left_alone(project, together, other):
    project.write({"a": "1", "b": "1"})
    checkpoint = begin(project, together)
    for name in "ab":
        checkpoint.write(project / name, b"1", b"2")
    project.write({"b": "mine"})
    [reason] = reopened(project).reverse("undone")
    assert "b has been edited" in str(reason)
    assert (project.read("a"), project.read("b")) == (other, "mine")


def test_an_edit_of_the_same_size_is_not_hidden_by_pythons_cache(project):
    project.write({"m.py": "x = 1\n"})
    show = (sys.executable, "-c", "import m; print(m.x)")
    assert project.call(*show, env={"PYTHONDONTWRITEBYTECODE": ""}).stdout == "1\n"
    begin(project).write(project / "m.py", b"x = 1\n", b"x = 2\n")
    assert project.call(*show).stdout == "2\n"


def apply_and_die(project, calls):
    """Be killed at the given call into C, which every system call is."""

    def count(frame, event, arg):
        nonlocal calls
        if event in ("c_call", "c_return") and (calls := calls - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    checkpoint = begin(project)
    checkpoint.write(project / "a.py", b"a", b"A")
    checkpoint.write(project / "pkg/new.py", None, b"new")
    with checkpoint.guard([project / "b.py"]):
        (project / "b.py").write_text("B")
    checkpoint.write(project / "a.py", b"A", None)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_sigkill_at_any_point_of_a_fix_can_be_undone_exactly(project):
    project.write({"a.py": "a", "b.py": "b"})
    before, rng, calls, damaged = project.snapshot(), random.Random(1), 0, 0
    while True:
        if (child := os.fork()) == 0:
            try:
                apply_and_die(project, calls)
            finally:
                os._exit(0)
        was_killed = os.waitpid(child, 0)[1] != 0
        damaged += project.snapshot() != before
        for checkpoint in Checkpoint.of_run(run_folder(project), project.root)[-1:]:
            assert checkpoint.reverse("undone") == []
        assert project.snapshot() == before, calls
        assert not (project / "pkg").exists()
        if not was_killed:
            break
        calls += rng.randint(1, 120)
    assert damaged > 30
