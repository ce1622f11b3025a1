import argparse
import dataclasses
import inspect
import tarfile
from pathlib import Path

import pytest

from detour.core.slips import is_one_slip
from detour.ecosystems.python.imports.scan import Scan
from detour.ecosystems.python.imports.scopes import Names, may_have_undefined
from detour.ecosystems.python.source import Source


def undefined(text):
    return set(Names(Source(Path("x.py"), text.encode())).undefined)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(a, *b, c=d, **e): return a, b, c, e, g", "d g"),
        ("class A:\n x = 1\n def f(self): return x", "x"),
        ("class A:\n x = [1]\n y = [i for i in x]", ""),
        ("class A:\n date: date", "date"),
        ("class A:\n def time(self) -> time: ...", "time"),
        ("def f():\n global a\n a = 1\nprint(a, __file__)", ""),
        ("[(n := i) for i in ()]\nprint(n, i)", "i"),
        ("try: pass\nexcept E as e: print(e)", "E"),
        ("match 1:\n case [a, *b] | {1: a, **b}: print(a, b)", ""),
        ("from typing import *\nx: 'A[B]'\ny: Literal['c']\nz: Annotated[int, 'd']", "A B Literal Annotated"),
        ("from typing import cast\ncast('A', 'b')", "A"),
        ("x = " + " + ".join(["a"] * 800), "a"),
    ],
)  # fmt: skip
def test_undefined_names_follow_pythons_scopes(text, expected):
    assert undefined(text) == set(expected.split())


@pytest.mark.parametrize("module", [argparse, dataclasses, tarfile])
def test_working_modules_have_no_undefined_names(module):
    assert undefined(inspect.getsource(module)) == set()


def test_the_quick_test_tells_sound_files_from_broken_ones():
    assert not may_have_undefined(b"import os\nclass A:\n def f(self): return os, A, len")
    assert may_have_undefined(b"def f(): return os")
    assert may_have_undefined(b"print(os)")


def test_a_scan_tells_when_each_import_runs_and_skips_strings():
    scan = Scan(
        b'\xef\xbb\xbfimport a\r\n"""\r\nimport no\r\n"""\r\ntry:\r\n import b\r\nexcept E: pass\r\n'
        b"if TYPE_CHECKING:\r\n from c import (  # :)\r\n  c,\r\n )\r\ndef f():\r\n import d\r\n"
    )
    found = {seen.item.bound: seen.when for seen in scan.imports}
    assert found == {"a": "always", "b": "maybe", "c": "typing", "d": "later"}


@pytest.mark.parametrize(
    "piece", [b" ", b"import (", b"\nimport (#", b"a", b"\n", b"a ", b"\nimport a\\"]
)
def test_a_scan_gets_through_a_megabyte_of_anything(piece):
    assert Scan(b"import " + piece * (2**20 // len(piece))).definition("a") is None


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("tmie", True),
        ("tim", True),
        ("timer", True),
        ("tile", True),
        ("Time", False),
        ("item", False),
    ],
)
def test_a_slip_is_one_letter(other, expected):
    assert is_one_slip("time", other) is is_one_slip(other, "time") is expected
