import random

import pytest

from detour.store.events import Event, parse

LINE = {"event": "run-start", "time": "2026-01-05T12:08:27.544Z", "run_id": "one"}


def test_a_null_or_a_missing_field_is_empty_and_an_unknown_one_is_kept_for_json():
    line = LINE | {"argv": None, "flow": "nightly", "of_a_later_release": 1}
    assert parse(line) == Event(**LINE, flow="nightly", stored=line)


@pytest.mark.parametrize(
    "damage",
    [{"time": None}, {"argv": "ls"}, {"cwd": "a\0b"}, {"limits": {"id": "x"}}, {"plan": [{}]}],
)
def test_a_line_with_a_field_of_the_wrong_shape_is_damaged(damage):
    assert parse(LINE | damage) is None


def test_no_value_in_any_field_raises_or_gets_through_as_another_type():
    chance = random.Random(1)
    values = [None, 1, 1.5, True, "x", [], ["x"], [1], {}, {"en": "x"}, {"en": 1}, [{"unit_id": 1}]]
    for _ in range(2000):
        name, value = chance.choice(Event._fields[:-1]), chance.choice(values)
        empty = getattr(Event(), name)
        if (event := parse(LINE | {name: value})) and type(empty) in (str, int):
            assert isinstance(getattr(event, name), type(empty) | dict), (name, value)
