import ast
from pathlib import Path

import pytest

from detour.ecosystems.python.imports.scopes import Names
from detour.ecosystems.python.source import Source, SourceError

PATH = Path("app.py")
OLD_EXCEPT = "try: pass\nexcept OSError, ValueError: pass\n"  # new to every Python before 3.14


@pytest.mark.parametrize(
    ("code", "undefined"),
    [
        ("def first[T](rows: Rows[T]) -> T: ...", {"Rows"}),
        ("async def é[**P, R: (int, Näme)] (f: Call[P, R]): ...", {"Näme", "Call"}),
        ("class Box[\n    T: Model,  # ]\n    *Ts = int,\n]:\n    item: T", {"Model"}),
        ("class Box[T](Base[T], metaclass=Meta): ...", {"Base", "Meta"}),
        ("type Pair[K] = tuple[K, Value]\ntype Id = int\nx: Pair[Id]", {"Value"}),
        ("try: pass\nexcept* a.Error, Timeout:  # a, b\n    pass", {"a", "Timeout"}),
        ('f"{{{row["é"]:>{width}}}} {"\\n".join(lines)}"', {"row", "width", "lines"}),
        ('t"{name}", """\ndef f[x(\n""", "", \'"\', r"\\""', {"name"}),
    ],
)
def test_every_name_is_found_where_it_is_written(code, undefined):
    source = Source(PATH, f"{OLD_EXCEPT}{code}\n".encode())
    found = Names(source).undefined
    assert found.keys() == undefined
    for name, (use, *_) in found.items():
        assert source.text.startswith(name, source.offset(*use.position))
    assert source.segment(source.tree.body[-1]).endswith(code[-3:])


def test_a_bound_counts_as_a_use_for_whoever_walks_the_tree():
    tree = Source(PATH, b"def f[T: Model](): ...").tree
    assert [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)] == ["Model"]


@pytest.mark.parametrize("code", ["def f[T(x): ...", "class A[1]: ...", "x = f'{", "type X ="])
def test_a_real_mistake_is_still_one(code):
    with pytest.raises(SourceError):
        Source(PATH, code.encode())
