import random

import pytest

from detour.ecosystems.python.annotations.revealed import (
    MAX_LENGTH,
    read_type,
    revealed_text,
)
from detour.ecosystems.python.annotations.types import (
    NONE,
    UNKNOWN,
    agreed,
    builtin,
    from_text,
    union,
)


def resolve(name):
    known = {"Callable": "typing.Callable", "Literal": "typing.Literal"}
    return known.get(name) or (name if "." in name else f"builtins.{name}")


@pytest.mark.parametrize(
    ("printed", "annotation"),
    [
        ("Union[builtins.int, None]", "int | None"),
        ("builtins.list[builtins.str*]", "list[str]"),
        ("tuple[Literal[1]?, Literal['a, ]']?]", "tuple[int, str]"),
        ("Literal['a'] | Literal['b']", "Literal['a', 'b']"),
        ("Literal[app.Colour.RED]?", "app.Colour"),
        ("tuple[int, fallback=app.Point]", "app.Point"),
        ("TypedDict(app.Row, {'a': int})", "app.Row"),
        ("TypedDict('app.Row', {'a': builtins.int})", "app.Row"),
        ("typing.Iterator[app.T`1]", "collections.abc.Iterator[app.T]"),
        ("def (a: int, b: str =) -> str | None", "Callable[[int, str], str | None]"),
        ("def (*a: int)", "Callable[..., None]"),
        ("(a: int, /) -> list[int]", "Callable[[int], list[int]]"),
        ("list[int] | list[Never]", "list[int]"),
        ("list[int] | list[Any]", "list[Any]"),
        ("_io.BytesIO", "io.BytesIO"),
    ],
)
def test_what_a_checker_prints_is_read_as_an_annotation(printed, annotation):
    assert read_type(printed, resolve) == from_text(annotation, resolve) != UNKNOWN


@pytest.mark.parametrize("printed", ["Any", "object", "<subclass of A>", "", "[" * MAX_LENGTH * 99])
def test_what_says_nothing_is_unknown(printed):
    assert read_type(printed, resolve) == UNKNOWN


def test_both_checkers_answers_are_found():
    assert revealed_text('Revealed type is "int"') == "int"
    assert revealed_text('Type of "x is "a"" is "bool"') == "bool"
    assert revealed_text('Use "-> None" if function does not return a value') is None


def test_types_agree_only_if_one_covers_the_rest():
    text, number, real = map(builtin, ("str", "int", "float"))
    assert agreed([text, NONE, UNKNOWN]) == union([text, NONE])
    assert agreed([text, union([text, number])]) == union([text, number])
    assert agreed([number, real]) == real
    assert agreed([text, number]) == UNKNOWN


def test_no_answer_is_too_strange_to_read():
    pieces = [
        "def ",
        "Literal[",
        "TypedDict(",
        "Overload(",
        "fallback=",
        "->",
        "int",
        "a.B",
        "None",
    ]
    pieces += [*"[](),|'\"?*=:` \0", "...", "1", "1j", "{}", "Union["]
    rng = random.Random(6)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        assert read_type(text, resolve).name
