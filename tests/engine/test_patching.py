import hashlib
import os
import random
import threading

import pytest

from detour.core.errors import DetourError
from detour.engine.edits.results import HashMismatchError, PatchLimitError
from detour.engine.edits.session import PatchSession
from support.edits import SHOP, block, diff, envelope

pytestmark = pytest.mark.quick

GOOD, BAD = block("a = 1\n", "a = 2\n"), block("missing = 0\n", "other = 0\n")


@pytest.fixture
def session(project):
    project.write({"x.py": "a = 1\nb = 1\n", "y.py": "a = 1\n"})
    return PatchSession(project.root)


def refusal(call, *args):
    with pytest.raises(DetourError) as raised:
        call(*args)
    return raised.value


def test_hashes_chain_from_read_to_patch_to_write(project, session):
    read = session.read_file("x.py")
    assert read == ("x.py", "a = 1\nb = 1\n", hashlib.sha256(b"a = 1\nb = 1\n").hexdigest())
    result = session.safe_patch("x.py", GOOD, read.hash)
    for call, text in ((session.safe_patch, GOOD), (session.write_file, "c = 1\n")):
        stale = refusal(call, "x.py", text, read.hash)
        assert isinstance(stale, HashMismatchError)
        assert (stale.hash, stale.content) == (result.hash, "a = 2\nb = 1\n")
    session.write_file("x.py", "c = 1\n", result.hash)
    assert project.read("x.py") == "c = 1\n"


def test_the_second_failure_gives_what_write_file_needs(project, session):
    (project / "link.py").symlink_to("x.py")
    assert refusal(session.safe_patch, "./sub/../x.py", BAD).error_type == "INVALID_DIFF"
    assert refusal(session.safe_patch, "y.py", BAD).error_type == "INVALID_DIFF"
    assert refusal(PatchSession(project.root).safe_patch, "x.py", BAD).error_type == "INVALID_DIFF"
    limit = refusal(session.safe_patch, None, f"link.py\n{BAD}")
    assert isinstance(limit, PatchLimitError)
    assert "write_file" in str(limit) and limit.hash in str(limit)
    assert refusal(session.safe_patch, project / "x.py", BAD).error_type == "INVALID_DIFF"
    session.write_file("x.py", "whole = 1\n", limit.hash)
    assert refusal(session.safe_patch, "x.py", BAD).error_type == "INVALID_DIFF"


@pytest.mark.parametrize("name", [None, "agent/1"])
def test_a_success_or_a_stale_hash_resets_the_count(project, session, name):
    session = PatchSession(project.root, session=name)
    refusal(session.safe_patch, "x.py", BAD)
    assert refusal(session.safe_patch, "x.py", GOOD, "0" * 64).error_type == "HASH_MISMATCH"
    assert refusal(session.safe_patch, "x.py", BAD).error_type == "INVALID_DIFF"
    session.safe_patch("x.py", GOOD)
    assert refusal(session.safe_patch, "x.py", "no edit").error_type == "INVALID_DIFF"
    assert refusal(session.safe_patch, "x.py", GOOD).error_type == "ALREADY_APPLIED"
    assert refusal(session.safe_patch, "x.py", BAD).error_type == "INVALID_PATCH_LIMIT_EXCEEDED"


def test_a_cut_off_edit_counts_against_the_file_that_it_names(session):
    cut = envelope("-a = 1\n+a =", "x.py").removesuffix("*** End Patch\n")
    assert refusal(session.safe_patch, None, cut).error_type == "INVALID_DIFF"
    assert refusal(session.safe_patch, None, cut).error_type == "INVALID_PATCH_LIMIT_EXCEEDED"


def test_of_writers_with_one_base_hash_exactly_one_wins(project, session):
    base, barrier, outcomes = session.read_file("x.py").hash, threading.Barrier(4), {}

    def write(number):
        barrier.wait()
        try:
            PatchSession(project.root).write_file("x.py", f"a = {number}\n", base)
            outcomes[number] = "won"
        except DetourError as error:
            outcomes[number] = error.error_type

    threads = [threading.Thread(target=write, args=(number,)) for number in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert sorted(outcomes.values()) == ["HASH_MISMATCH"] * 3 + ["won"]
    assert outcomes[int(project.read("x.py")[4])] == "won"


@pytest.mark.parametrize(
    "name",
    [
        "../out.py",
        "away/out.py",
        ".git/config",
        ".GIT/x",
        "inner/config",
        ".detour/x",
        "sub/.git/x",
    ],
)
def test_no_path_leaves_the_project_or_enters_its_private_folders(project, session, name):
    (project / "away").symlink_to(project.root.parent)
    (project / "inner").symlink_to(".git")
    move = f"*** Begin Patch\n*** Update File: x.py\n*** Move to: {name}\n*** End Patch\n"
    errors = [
        refusal(session.read_file, name),
        refusal(session.write_file, name, "x\n"),
        refusal(session.safe_patch, None, block("", "x\n", name)),
        refusal(session.safe_patch, None, move),
    ]
    assert {error.error_type for error in errors} == {"BAD_PATH"}
    assert not (project / "../out.py").exists()


@pytest.mark.parametrize("name", [".", "new/", "pipe", "loop", "x.py/y", "a\0b", "n" * 300])
def test_what_is_no_file_is_refused(project, session, name):
    os.mkfifo(project / "pipe")
    (project / "loop").symlink_to("loop")
    assert refusal(session.write_file, name, "x\n").error_type == "BAD_PATH"


def test_a_link_is_edited_through_but_never_deleted_through(project, session):
    (project / "link.py").symlink_to("x.py")
    session.safe_patch("link.py", GOOD)
    refusal(session.safe_patch, None, "*** Begin Patch\n*** Delete File: link.py\n*** End Patch\n")
    assert (project / "link.py").is_symlink() and project.read("x.py") == "a = 2\nb = 1\n"


def test_an_edit_for_another_real_file_is_refused_but_a_made_up_name_is_not(project, session):
    hunk = "@@\n-a = 1\n+a = 2\n"
    assert "is for y.py" in str(refusal(session.safe_patch, "x.py", diff(hunk, "y.py")))
    session.safe_patch("x.py", diff(hunk, "path/to/file.py"))
    assert (project.read("x.py"), project.read("y.py")) == ("a = 2\nb = 1\n", "a = 1\n")


@pytest.mark.parametrize(
    "heading",
    [
        "y.py",
        "`y.py`",
        "**y.py**",
        "### y.py",
        "File: y.py",
        "y.py:",
        "Next, in `y.py`:",
        "```python:y.py",
    ],
)
def test_blocks_find_their_file(project, session, heading):
    session.safe_patch(None, block("b = 1\n", "b = 2\n", "x.py") + f"\n{heading}\n{GOOD}")
    assert (project.read("x.py"), project.read("y.py")) == ("a = 1\nb = 2\n", "a = 2\n")


def test_a_file_named_in_a_sentence_is_not_taken_for_the_one_before(project, session):
    edit = block("b = 1\n", "b = 2\n", "x.py") + f"\nNow make the same change in y.py too:\n{GOOD}"
    session.safe_patch(None, edit)
    assert (project.read("x.py"), project.read("y.py")) == ("a = 1\nb = 2\n", "a = 2\n")


def test_a_passing_mention_of_another_file_leaves_the_block_without_a_name(session):
    edit = block("b = 1\n", "b = 2\n", "x.py") + f"\nDo as y.py does:\n{GOOD}"
    assert "names no file" in str(refusal(session.safe_patch, None, edit))


@pytest.mark.parametrize("heading", ["pkg/new.py", "Now create `pkg/new.py`:"])
def test_an_empty_search_creates_a_file(project, session, heading):
    edit = block("b = 1\n", "b = 2\n", "x.py") + f"Then, with json.load:\n{GOOD}"
    session.safe_patch(None, edit + block("", "n = 1\n", heading))
    assert (project.read("x.py"), project.read("pkg/new.py")) == ("a = 2\nb = 2\n", "n = 1\n")


@pytest.mark.parametrize(
    "last",
    [
        "*** Update File: y.py\n-missing\n",
        "*** Update File: absent.py\n-a = 1\n",
        "*** Add File: y.py\n+other\n",
        "*** Delete File: absent.py\n",
        "*** Update File: y.py\n*** Move to: new.py\n",
        "*** Add File: new.py/inside.py\n+x\n",
    ],
)
def test_one_bad_file_stops_them_all(project, session, last):
    before = project.snapshot()
    first = "*** Add File: new.py\n+n = 1\n*** Update File: x.py\n-a = 1\n+a = 2\n"
    refusal(session.safe_patch, None, f"*** Begin Patch\n{first}{last}*** End Patch\n")
    assert project.snapshot() == before


def test_a_file_with_more_than_the_diff_shows_is_not_deleted(project, session):
    refusal(session.safe_patch, None, "--- a/x.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a = 1\n")
    assert project.read("x.py") == "a = 1\nb = 1\n"


def test_a_diff_of_two_trees_finds_the_file_inside_them(project, session):
    session.safe_patch(
        None, "diff -ru old/y.py new/y.py\n--- old/y.py\n+++ new/y.py\n@@\n-a = 1\n+a = 2\n"
    )
    assert project.read("y.py") == "a = 2\n"


def test_any_refusal_leaves_every_byte(project, session):
    rng = random.Random(7)
    whole = diff("@@ -1,2 +1,2 @@\n-a = 1\n+a = 2\n b = 1\n", "x.py")
    whole += diff("@@ -3,2 +3,2 @@\n import json\n-import os\n+import sys\n")
    refused = 0
    for _ in range(100):
        before = project.write({"x.py": "a = 1\nb = 1\n", "shop.py": SHOP}).snapshot()
        at = rng.randrange(len(whole))
        try:
            session.safe_patch(None, whole[:at] + whole[at + rng.randint(1, 9) :])
        except DetourError:
            refused += 1
            assert project.snapshot() == before
    assert refused > 40


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("a.py", "x = 1\n", "x = (\n"), ("a.json", "{}\n", "{\n"), ("a.toml", "x = 1\n", "x =\n")],
)
def test_only_a_newly_broken_file_gets_a_warning(session, name, good, bad):
    assert not session.write_file(name, good).warnings
    (warning,) = session.write_file(name, bad).warnings
    assert f"{name} parsed before" in str(warning)
    assert not session.write_file(name, bad + bad).warnings
