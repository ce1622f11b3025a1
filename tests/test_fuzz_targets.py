"""The fuzzer's targets, on seeded mutations and on one huge line."""

import importlib
import os
import random
from pathlib import Path

import pytest

from support import REPOSITORY

TEXT_TARGETS = ("output", "edit", "merge", "config", "shell_line", "redaction", "hook")


@pytest.fixture
def fuzz(project, monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "fuzz")
    monkeypatch.chdir(project.root)
    return importlib.import_module("targets").attempt, importlib.import_module("seeds").SEEDS


@pytest.mark.parametrize("target", TEXT_TARGETS)
def test_mutated_input_raises_nothing_but_a_refusal(fuzz, target):
    attempt, seeds = fuzz
    rng = random.Random(target)
    for _ in range(200):
        text = rng.choice(seeds[target])
        for _ in range(rng.randint(0, 3)):
            at, other = rng.randint(0, len(text)), rng.choice(seeds[target])
            piece = other[rng.randrange(len(other)) :][: rng.randrange(30)]
            piece = rng.choice([piece, piece, "", "\0", "\udc80", "\r", "9" * 5000])
            text = text[:at] + piece + text[at + rng.randrange(8) :]
        attempt(target, text)


@pytest.mark.parametrize("target", TEXT_TARGETS)
def test_a_huge_line_ends(fuzz, target):
    """Quadratic work on a million characters would take hours."""
    attempt, seeds = fuzz
    for piece in ("a", " ", "'", "a:/", "token="):
        seed = seeds[target][0]
        attempt(
            target, seed[: len(seed) // 2] + piece * (10**6 // len(piece)) + seed[len(seed) // 2 :]
        )


@pytest.mark.long
def test_a_spoilt_field_of_stored_state_raises_nothing_but_a_refusal(fuzz):
    attempt, _ = fuzz
    rng = random.Random(3)
    for _ in range(100):
        attempt("state", "".join(chr(rng.randrange(1000)) for _ in range(6)))


def test_an_undo_says_that_its_record_is_damaged(project):
    project.write({"a.txt": "old\n"}).detour("patch", "a.txt", "--write", input="new\n")
    [manifest] = Path(os.environ["DETOUR_STATE_DIR"]).rglob("manifest.jsonl")
    manifest.write_text(manifest.read_text().replace('"a.txt"', "[]"))
    result = project.json("undo")
    assert not result["complete"]
    assert "manifest.jsonl" in result["left"][0]
    assert project.read("a.txt") == "new\n"
