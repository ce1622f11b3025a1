import random

import pytest

from detour.system.uncommitted import Trees, WorkInTheWayError, shift
from support.remotes import TEN_LINES, state

NAMES = ["a.txt", "-dash", "sub dir/café.txt", "sub dir/deep/*.txt", "new\nline", ":(top)x"]


def change_to(project, files):
    """The trees before and after a commit of `files`, which is then taken back."""
    old = project.git("rev-parse", "HEAD")
    project.write(files)
    project.git("add", "--all", "--force")
    new = project.commit()
    project.git("reset", "-q", "--hard", old)
    return Trees.of(project.root, old), Trees.of(project.root, new)


def test_staged_and_unstaged_edits_of_a_changed_file_stay_apart(project):
    project.commit({"a.txt": TEN_LINES})
    start, end = change_to(project, {"a.txt": TEN_LINES.replace("line 0", "theirs")})
    project.write({"a.txt": TEN_LINES.replace("line 5", "staged")}).git("add", "a.txt")
    project.write({"a.txt": project.read("a.txt").replace("line 9", "unstaged")})

    shift(project.root, start, end)

    staged = TEN_LINES.replace("line 0", "theirs").replace("line 5", "staged")
    assert project.git("show", ":a.txt") == staged.strip()
    assert project.read("a.txt") == staged.replace("line 9", "unstaged")


@pytest.mark.parametrize(
    ("incoming", "ignored"), [("data", "data"), ("data", "data/kept"), ("data/file", "data")]
)
def test_an_ignored_file_is_never_overwritten(project, incoming, ignored):
    project.commit({".gitignore": "data\n"})
    start, end = change_to(project, {incoming: "theirs\n"})
    before = state(project.write({ignored: "precious\n"}))

    with pytest.raises(WorkInTheWayError) as refusal:
        shift(project.root, start, end)

    assert refusal.value.names == ["data"]
    assert state(project) == before


def test_a_sparse_checkout_stays_sparse(project):
    project.commit({"in/a": "a\n", "out/b": "b\n"})
    start, end = change_to(project, {"in/new": "1\n", "out/new": "2\n", "out/b": "3\n"})
    project.git("sparse-checkout", "set", "in")

    shift(project.root, start, end)

    assert sorted(project.snapshot()) == ["in/a", "in/new"]
    assert project.git("diff", "--name-only") == ""


@pytest.mark.parametrize("seed", range(12))
def test_a_shift_is_refused_whole_or_can_be_reversed_exactly(project, seed):
    chance = random.Random(seed)

    def edits(word):
        picked = chance.sample(NAMES, chance.randint(1, 3))
        return {name: TEN_LINES.replace(f"line {chance.randrange(10)}", word) for name in picked}

    project.commit(dict.fromkeys(NAMES[:5], TEN_LINES))
    start, end = change_to(project, edits("theirs"))
    project.write(edits("staged")).git("add", "--all")
    unstaged = edits("unstaged")
    before, heard = state(project.write(unstaged)), []

    try:
        shift(project.root, start, end, lambda *states: heard.extend(states))
    except WorkInTheWayError:
        assert not heard
    else:
        assert all("unstaged" in project.read(name) for name in unstaged)
        shift(project.root, *reversed(heard))
        shift(project.root, *reversed(heard))  # a reversal may run twice
    assert state(project) == before
