import os
import threading
from pathlib import Path

import pytest

from detour.host import swapping
from detour.host.saved_files import SavedFiles
from detour.host.swapping import look


@pytest.fixture(params=["exchange", "plain renames"])
def put(request, tmp_path, monkeypatch):
    """Writes `new` over `old` in the file `a`, with `meanwhile` called at the worst moments."""
    if request.param != "exchange":
        monkeypatch.setattr("ctypes.CDLL", lambda *_, **__: object())
    (tmp_path / "saved").mkdir()
    saved, path = SavedFiles(tmp_path / "saved"), tmp_path / "work/a"
    path.parent.mkdir()

    def put(old, new, *meanwhile):
        if old is not None:
            path.write_bytes(old)
        expected, holds, events = look(path), swapping._holds, iter(meanwhile)

        def then_interfere(*arguments):
            answer = holds(*arguments)
            next(events, lambda _: None)(path)
            return answer

        monkeypatch.setattr(swapping, "_holds", then_interfere)
        done = saved.put(path, expected, saved.keep(new, 0o644))
        files = {each.name: each.read_bytes() for each in path.parent.iterdir()}
        return done, files, [*map(str, saved.remarks)]

    return put


def overwrite(path):
    path.write_bytes(b"saved")


def replace(path):
    path.with_name("next").write_bytes(b"saved")
    path.with_name("next").replace(path)


CHANGES = [(b"old", b"new"), (b"old", None), (None, b"new")]


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_change_leaves_nothing_else_behind(put, old, new):
    assert put(old, new) == (True, {"a": new} if new else {}, [])


@pytest.mark.parametrize("save", [overwrite, replace])
@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_save_between_the_last_look_and_the_write_wins(put, old, new, save):
    assert put(old, new, save) == (False, {"a": b"saved"}, [])


def test_a_deletion_at_that_moment_wins(put):
    assert put(b"old", b"new", os.unlink) == (False, {}, [])


def test_of_two_saves_around_the_write_one_stays_and_one_is_named(put):
    done, files, [remark] = put(b"old", b"new", overwrite, lambda path: path.write_bytes(b"later"))
    assert (done, files.pop("a")) == (False, b"later")
    [(name, content)] = files.items()
    assert (name in remark, content) == (True, b"saved")


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux tells who has a file open")
def test_a_save_whose_file_was_opened_just_before_the_write_is_not_lost(put):
    opened = []
    assert put(b"old", b"new", lambda path: opened.append(path.open("ab")))[0] is False
    with opened[0] as file:
        file.write(b" saved")
    assert Path(file.name).read_bytes() == b"old saved"


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python has them on Linux alone")
def test_extended_attributes_stay(tmp_path):
    saved, path = SavedFiles(tmp_path), tmp_path / "a"
    path.write_bytes(b"old")
    os.setxattr(path, "user.origin", b"mail")
    assert saved.put(path, look(path), saved.keep(b"new", 0o444))
    assert os.getxattr(path, "user.origin") == b"mail"


def test_no_appended_line_is_lost_to_a_storm_of_writes(tmp_path):
    (tmp_path / "saved").mkdir()
    saved, path, stop = SavedFiles(tmp_path / "saved"), tmp_path / "a", threading.Event()
    path.write_bytes(b"0\n")
    lines, turns, old, new = [], 0, tmp_path / "saved/old", tmp_path / "saved/new"

    def append():
        while not stop.wait(0.002):
            lines.append(b"line %d" % len(lines))
            with path.open("ab") as file:
                file.write(lines[-1] + b"\n")

    (writer := threading.Thread(target=append)).start()
    while turns < 300:
        old.write_bytes(text := path.read_bytes())
        new.write_bytes(b"%d\n" % turns + text.partition(b"\n")[2])
        turns += saved.put(path, look(old), look(new), new)
    stop.set()
    writer.join()
    found = {line for each in tmp_path.glob("a*") for line in each.read_bytes().splitlines()}
    assert found >= set(lines)
