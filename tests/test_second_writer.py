"""`ROUNDS=2000 scripts/test tests/test_second_writer.py` is the long run."""

import os

import pytest

from support.second_writer import SCENES, play

ROUNDS = int(os.environ.get("ROUNDS", 2 * len(SCENES)))


@pytest.mark.parametrize(
    "seed", range(ROUNDS), ids=lambda n: f"{SCENES[n % len(SCENES)].__name__}-{n}"
)
def test_every_save_is_in_its_file_or_in_a_place_that_detour_names(tmp_path, seed, record_property):
    played = play(tmp_path, seed)
    for name in ("killed", "wrote", "saves"):
        record_property(name, int(getattr(played, name)))
    assert played.lost == [], played.said
