"""Wherever a trade of installed files or its undo is cut short, going back gives the old tree."""

import itertools
import os
import random

import pytest

from detour.core.errors import FileChangedError
from detour.fix.exchange import Trade, exchange, mark
from detour.store.checkpoint import Checkpoint

pytestmark = pytest.mark.quick


class Killed(BaseException):
    pass


def scatter(folder, rng):
    for name in rng.sample(["a.py", "pkg/b.py", "pkg/sub/c.py", "tree", "link", "é d"], 4):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name == "link":
            path.symlink_to(f"nowhere-{rng.random()}")
        elif name == "tree":
            path.mkdir()
            (path / f"{rng.random()}").write_text("")
        else:
            path.write_text(str(rng.randrange(3)))
        yield name


def stage(root, seed):
    rng, top, aside = random.Random(seed), root / "env", root / "aside"
    old, new = list(scatter(top, rng)), list(scatter(aside, rng))
    (top / "extra").write_text("stays")
    (aside / "extra").write_text("stays")
    (root / "fix").mkdir()
    names = dict.fromkeys(old + new)
    return top, [Trade(top / n, mark(top / n), aside / n if n in new else None) for n in names]


def cut_short(monkeypatch, renames, work):
    left, rename = iter(range(renames)), os.rename

    def dying(*paths):
        if next(left, None) is None:
            raise Killed
        rename(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", dying)
        try:
            work()
        except Killed:
            return True
    return False


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_any_rename_is_undone(tmp_path, monkeypatch, seed):
    for at in itertools.count():
        top, trades = stage(root := tmp_path / str(at), seed)
        before = mark(top)

        def checkpoint(root=root):
            return Checkpoint(root / "fix", root)

        was_killed = cut_short(
            monkeypatch, at, lambda t=top, r=trades: exchange(checkpoint(), t, r)
        )
        assert was_killed or mark(top) == mark(root / "aside")
        cut_short(monkeypatch, at % 4, lambda: checkpoint().reverse("undone"))
        assert (checkpoint().reverse("undone"), mark(top)) == ([], before)
        if not was_killed:
            break
    assert at > 4


def test_a_file_saved_meanwhile_or_since_stays(tmp_path):
    for when in ("meanwhile", "since"):
        top, trades = stage(root := tmp_path / when, 1)
        checkpoint = Checkpoint(root / "fix", root)
        path = next(
            t.path
            for t in trades
            if t.source and mark(t.source) != t.expected and "." in t.path.name
        )
        if when == "since":
            exchange(checkpoint, top, trades)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
        before = mark(top)
        if when == "meanwhile":
            with pytest.raises(FileChangedError):
                exchange(checkpoint, top, trades)
        assert len(checkpoint.reverse("undone")) == (when == "since")
        assert mark(top) == before
