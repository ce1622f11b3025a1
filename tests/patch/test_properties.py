import contextlib
import difflib
import random

import pytest

from detour.core.errors import DetourError
from detour.patch.document import decode_input
from detour.patch.model import AlreadyAppliedError
from support.edits import SHOP, block, diff, envelope, patched

AWKWARD = ["", " ", "x", "x", "    x", "\tx", "-- a", "++ b", "@@", "```", "...", "=======", "\\ y"]
AWKWARD += [
    "<<<<<<< SEARCH",
    "*** Begin Patch",
    "diff --git a/x b/x",
    "1: é",
    "- ",
    "Some prose here.",
]


def mutated(rng, lines, fresh):
    lines = list(lines)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 3)] = [fresh() for _ in range(rng.randint(0, 3))]
    return lines


def awkward_pair(rng, endings):
    def line():
        return rng.choice(AWKWARD) + rng.choice(endings)

    old = [line() for _ in range(rng.randint(0, 30))]
    return old, mutated(rng, old, line)


@pytest.mark.parametrize("seed", range(4))
def test_any_true_diff_gives_the_true_result(seed):
    rng = random.Random(seed)
    for _ in range(500):
        old, new = awkward_pair(rng, ["\n"])
        if old != new:
            edit = "".join(difflib.unified_diff(old, new, "a/f", "b/f"))
            assert patched("".join(old), edit) == "".join(new), edit


@pytest.mark.parametrize("endings", [["\n"], ["\r\n"], ["\n", "\r\n"]], ids=["lf", "crlf", "mixed"])
def test_any_diff_from_git_gives_the_true_result(project, endings):
    rng = random.Random(len("".join(endings)))
    pairs = {}
    for number in range(150):
        texts = ("".join(lines) for lines in awkward_pair(rng, endings))
        old, new = (text.rstrip("\r\n") if rng.random() < 0.3 else text for text in texts)
        if old != new:
            pairs[f"f{number:03}"] = (old.encode(), new.encode())
    project.commit({name: old for name, (old, _) in pairs.items()})
    project.write({name: new for name, (_, new) in pairs.items()})
    project.git("diff", "--output=../all.diff")
    edits = decode_input(b"\n" + (project / "../all.diff").read_bytes()).split("\ndiff --git ")[1:]
    for (old, new), edit in zip(pairs.values(), edits, strict=True):
        edit = f"diff --git {edit}".removesuffix("\n") + "\n"
        assert patched(old, edit) == new, edit


@pytest.mark.parametrize("seed", range(4))
def test_without_numbers_an_edit_is_right_or_refused_and_lands_once(seed):
    rng = random.Random(seed)
    applied = 0
    for _ in range(200):
        old = SHOP.splitlines(keepends=True)
        new = mutated(rng, old, lambda: f"    value = {rng.random()}\n")
        rows = list(difflib.unified_diff(old, new, n=rng.randint(1, 3)))[2:]
        hunks = "".join("@@\n" if row[0] == "@" else row for row in rows).split("@@\n")[1:]
        sides = [
            ["".join(row[1:] for row in hunk.splitlines(True) if row[0] != op) for op in "+-"]
            for hunk in hunks
        ]
        body = "".join(f"@@\n{hunk}" for hunk in hunks)
        for edit in (diff(body), envelope(body), "".join(block(*each) for each in sides)):
            with contextlib.suppress(DetourError):
                assert patched(SHOP, edit) == "".join(new), edit
                applied += 1
                assert patched("".join(new), edit) == "".join(new), edit
    assert applied > 350


@pytest.mark.parametrize("seed", range(4))
def test_garbage_is_refused_without_a_crash(seed):
    rng = random.Random(seed)
    parts = [
        *AWKWARD,
        *(op + line for op in " +-" for line in ("", "x", "y", "...", "2: y", "\tx")),
    ]
    parts += [*block("", "").split("\n"), *envelope("*** End of File\n").split("\n"), "\r", "@@ x"]
    parts += ["@@ -1,2 +1,2 @@", "@@ -0,0 +1 @@", "--- /dev/null", "+++ b/f", '--- "a/\\303"', "@@"]
    refused = 0
    for _ in range(3000):
        before = "".join(rng.choices(["x\n", "y\n", "\n", " x\n", "y"], k=rng.randint(0, 6)))
        lines = rng.choices(parts, k=rng.randint(0, 6))
        body = "".join(f"{line}\n" for line in lines)
        try:
            patched(
                before.encode(),
                rng.choice([body, f"@@\n{body}", envelope(body), block(body, "y\n")]),
            )
        except DetourError as error:
            refused += bool(str(error))
    assert refused > 1000


def test_an_insertion_whose_context_still_matches_is_not_repeated():
    edit = diff("@@ -3,2 +3,3 @@\n import json\n import os\n+import sys\n")
    with pytest.raises(AlreadyAppliedError):
        patched(patched(SHOP, edit), edit)
