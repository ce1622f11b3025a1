import random

import pytest

from detour.host import output
from detour.host.output import Clip, Log

pytestmark = pytest.mark.quick

TOKEN = b"ghp_" + b"A1b2" * 9


def test_a_clip_keeps_both_ends_within_its_bounds():
    clip = Clip(1000, 5000)
    for number in range(100_000):
        clip.add(b"line %d\n" % number)
    kept = bytes(clip)
    assert kept.startswith(b"line 0\n")
    assert kept.endswith(b"line 99999\n")
    assert b"\n[...]\nline " in kept
    assert len(kept) < 11_000


@pytest.mark.parametrize("seed", range(20))
def test_however_output_is_split_the_log_is_whole_and_redacted(tmp_path, seed):
    rng, text = random.Random(seed), b"one\npush with " + TOKEN + b" now\n\xff\0no line end"
    log, at = Log(str(tmp_path / "log")), 0
    while at < len(text):
        size = rng.randint(1, 12)
        log.add(text[at : at + size])
        log.flush()
        at += size
    assert (tmp_path / "log").read_bytes() == text.replace(TOKEN, b"[redacted]")


def test_the_log_is_capped(tmp_path):
    log = Log(str(tmp_path / "log"))
    for number in range(40):
        log.add(b"block %d\n" % number + b"x" * 500_000 + b"\n")
        log.flush()
    kept = (tmp_path / "log").read_bytes()
    assert len(kept) <= output.MAX_LOG
    assert kept.startswith(b"block 0\n")
    assert b"block 39\n" in kept
