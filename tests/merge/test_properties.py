import random

import pytest

from detour.merge.edits import distance
from detour.merge.form import decode
from detour.merge.hunks import Hunk, free_marker_size, parse, split_lines, views
from detour.merge.lock_drafts import package_draft
from detour.merge.resolve import Merged, Texts, resolve

PATHS = ("a.c", "AUTHORS", "CHANGES", "requirements.txt")


def edited(chance, lines, side):
    lines = list(lines)
    for number in range(chance.randint(1, 2)):
        at = chance.randint(0, len(lines))
        new = [f"{chance.choice([side, 'both'])}{number}\n"] * chance.randint(0, 1)
        lines[at : at + chance.randint(0, 1)] = new
    return tuple(lines)


@pytest.mark.parametrize("bold", [False, True])
def test_every_addition_and_removal_of_either_side_survives(bold):
    chance, merges = random.Random(1), 0
    for _ in range(2000):
        base = tuple(f"base{number}\n" for number in range(chance.randint(0, 3)))
        hunk = Hunk(base, edited(chance, base, "ours"), edited(chance, base, "theirs"))
        result = resolve(chance.choice(PATHS), Texts(*map("".join, hunk)), [hunk], bold)
        if isinstance(result, Merged):
            merges += 1
            old, ours, theirs = map(set, hunk)
            expected = (ours & theirs) | ((ours | theirs) - old)
            assert sorted(split_lines(result.text)) == sorted(expected), hunk
    assert merges > 200


def test_markers_are_read_back_whatever_the_lines_look_like():
    chance = random.Random(2)
    pool = ["a\n", "\n", "=======\n", "========\n", "<<<<<<< x\n", ">>>>>>>\n", "\f\r\n"]
    for _ in range(500):
        clean, *sides = ("".join(chance.choices(pool, k=chance.randint(0, 4))) for _ in range(4))
        size = free_marker_size(clean, *sides)
        marks = [sign * size for sign in "<|=>"]
        text = f"{clean}{marks[0]} a\n{sides[1]}{marks[1]} b\n{sides[0]}{marks[2]}\n{sides[2]}{marks[3]} c\n"
        assert parse(text, size) == [*split_lines(clean), Hunk(*map(split_lines, sides))]
        assert views(parse(text, size)) == (clean + sides[1], clean + sides[2])


def test_any_text_file_is_written_back_byte_for_byte():
    chance = random.Random(3)
    pool = [b"a", b"\n", b"\r\n", b"\r", b"\xe9", b"\xef\xbb\xbf", "字".encode()]
    for _ in range(2000):
        data = b"".join(chance.choices(pool, k=chance.randint(0, 6)))
        text, form = decode(data)
        assert form.encode(text) == data


def test_distance_agrees_with_its_definition():
    def slow(a, b):
        if not a or not b:
            return len(a) + len(b)
        return slow(a[1:], b[1:]) if a[0] == b[0] else 1 + min(slow(a[1:], b), slow(a, b[1:]))

    chance = random.Random(4)
    for _ in range(300):
        a, b = (chance.choices("abc", k=chance.randint(0, 6)) for _ in range(2))
        assert distance(a, b) == slow(a, b)


def test_a_lock_draft_keeps_the_pins_of_both_sides():
    def lock(**versions):
        tables = (
            f'[[package]]\nname = "{name}"\nversion = "{at}"\n\n' for name, at in versions.items()
        )
        return f"version = 1\n\n{''.join(tables)}[metadata]\n"

    texts = Texts(lock(a=1, b=2, c=1, d=1), lock(a=2, b=2, c=2, d=1), lock(a=1, b=1, c=3, e=1))
    assert package_draft(texts) == lock(a=2, b=1, c=3, e=1)
