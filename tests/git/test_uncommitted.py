import contextlib
import random

import pytest

from detour.git.index import held_index
from detour.git.three_way import merged_mode
from detour.git.trees import Trees
from detour.git.uncommitted import Mover, WorkInTheWayError
from detour.host.saved_files import SavedFiles
from support.remotes import TEN_LINES, state

NAMES = ["a.txt", "-dash", "sub dir/café.txt", "sub dir/deep/*.txt", "new\nline", ":(top)x"]


def shift(root, start, end, known=None):
    """Returns what reverses it exactly."""
    with held_index(root) as index:
        mover = Mover(index, SavedFiles(root.parent))
        change = mover.between(start, end)
        change = change.overlaid(known) if known else change
        work = mover.plan(change)
        assert mover.make(change.overlaid(work)) == []
    return work.backwards()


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
    before = state(project.write(unstaged))

    with contextlib.suppress(WorkInTheWayError):
        known = shift(project.root, start, end)
        assert all("unstaged" in project.read(name) for name in unstaged)
        for _ in range(2):  # a reversal may run twice
            shift(project.root, end, start, known)
    assert state(project) == before


def test_an_edit_that_the_change_also_makes_is_still_there_after_its_reversal(project):
    project.commit({"a.txt": TEN_LINES})
    same = {"a.txt": TEN_LINES.replace("line 0", "both")}
    start, end = change_to(project, same)
    project.write(same).git("add", "a.txt")
    before = state(project)
    shift(project.root, end, start, shift(project.root, start, end))
    assert state(project) == before


def test_a_file_that_the_change_does_not_touch_is_not_rewritten(project):
    project.commit({"a.txt": TEN_LINES, "b.txt": "old\n"})
    start, end = change_to(project, {"a.txt": "new\n"})
    before = (project.write({"b.txt": "mine\n"}) / "b.txt").stat()
    shift(project.root, start, end)
    assert (project / "b.txt").stat().st_ctime_ns == before.st_ctime_ns


@pytest.mark.parametrize("setting", ["merge.keep.driver=true", "filter.keep.clean=grep -v mine"])
def test_work_passes_through_no_driver_and_no_filter(project, setting):
    project.commit({"a.txt": TEN_LINES, ".gitattributes": "a.txt merge=keep filter=keep\n"})
    start, end = change_to(project, {"a.txt": TEN_LINES.replace("line 0", "theirs")})
    project.git("config", *setting.split("="))
    (project.write({"a.txt": TEN_LINES + "mine\n"}) / "a.txt").chmod(0o600)
    shift(project.root, start, end)
    merged = TEN_LINES.replace("line 0", "theirs") + "mine\n"
    assert project.snapshot()["a.txt"] == (merged.encode(), 0o100600)


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_a_file_keeps_the_line_ends_that_it_was_saved_with(project, autocrlf):
    project.git("config", "core.autocrlf", autocrlf)
    project.commit({"a.txt": TEN_LINES, "gone": "one\n"})
    (project / "gone").unlink()
    start, end = change_to(project, {"a.txt": TEN_LINES.replace("line 0", "theirs")})
    mine = b"\xef\xbb\xbf" + (TEN_LINES + "mine\n").replace("\n", "\r\n").encode()
    shift(project.write({"a.txt": mine, "gone": b"one\r\n"}).root, start, end)
    assert project.snapshot().keys() == {"a.txt"}
    assert (project / "a.txt").read_bytes() == mine.replace(b"line 0", b"theirs")


def test_attributes_that_come_with_the_change_apply_to_its_files(project):
    project.commit({"a.txt": "one\n"})
    start, end = change_to(project, {".gitattributes": "*.bat eol=crlf\n", "run.bat": "a\n"})
    shift(project.root, start, end)
    assert project.read("run.bat") == "a\r\n"


def test_files_folders_and_links_take_each_others_places(project):
    project.commit({"file": "1\n", "folder/deep/inner": "2\n", "link": "3\n"})
    before = state(project)
    project.call("sh", "-c", "rm -r file folder link; echo 4 > folder; ln -s folder link")
    start, end = change_to(project, {"file/inner": "5\n"})
    shift(project.root, start, end)
    assert [project.read(name) for name in ("file/inner", "link")] == ["5\n", "4\n"]
    assert project.git("diff", "--name-only") == ""
    shift(project.root, end, start)
    assert state(project) == before


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (0o644, 0o644, 0o755, 0o755),
        (0o644, 0o600, 0o644, 0o600),
        (0o644, 0o600, 0o755, 0o700),
        (0o755, 0o700, 0o644, 0o600),
        (0o644, 0o755, 0o600, 0o700),
        (None, None, 0o644, 0o644),
        (None, 0o600, 0o644, 0o600),
    ],
)
def test_each_permission_is_as_the_side_that_changed_it_has_it(base, ours, theirs, merged):
    assert merged_mode(base, ours, theirs) == merged


def test_an_edit_follows_its_file_through_a_rename_and_back(project):
    project.commit({"a.txt": TEN_LINES})
    (project / "a.txt").unlink()
    start, end = change_to(project, {"b.txt": TEN_LINES.replace("line 0", "theirs")})
    project.write({"a.txt": TEN_LINES + "staged\n"}).git("add", "a.txt")
    before = state(project.write({"a.txt": TEN_LINES + "staged\nsaved\n"}))

    known = shift(project.root, start, end)

    assert project.snapshot().keys() == {"b.txt"}
    assert project.read("b.txt") == TEN_LINES.replace("line 0", "theirs") + "staged\nsaved\n"
    assert project.git("show", ":b.txt").endswith("line 9\nstaged")
    shift(project.root, end, start, known)
    assert state(project) == before


def test_appended_lines_join_where_the_project_asks_for_a_union(project):
    project.commit({"log": "one\n", ".gitattributes": "log merge=union\n"})
    start, end = change_to(project, {"log": "one\ntheirs\n"})
    shift(project.write({"log": "one\nmine\n"}).root, start, end)
    assert project.read("log") == "one\ntheirs\nmine\n"


def test_a_file_that_git_calls_clean_gives_way_and_what_a_filter_hid_is_kept(project):
    project.git("config", "filter.strip.clean", "grep -v output")
    project.commit({"book": "cell\n", ".gitattributes": "book filter=strip\n"})
    start, end = change_to(project, {"book": "other cell\n"})
    shift(project.write({"book": "cell\noutput\n"}).root, start, end)
    assert project.read("book") == "other cell\n"
    assert (project.root.parent / "replaced/book").read_text() == "cell\noutput\n"


def test_a_filter_among_the_projects_files_runs_when_the_attributes_change(project):
    project.commit({"shout": "tr a-z A-Z\n"})
    start, end = change_to(project, {".gitattributes": "a filter=shout\n", "a": "quiet\n"})
    project.git("config", "filter.shout.smudge", "sh shout")
    shift(project.root, start, end)
    assert project.read("a") == "QUIET\n"
