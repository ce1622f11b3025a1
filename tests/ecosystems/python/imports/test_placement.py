import random
import subprocess
from pathlib import Path

import pytest

from detour.ecosystems.python.imports.placement import add_imports, remove_import
from detour.ecosystems.python.imports.scan import Scan
from detour.ecosystems.python.imports.statements import Import, imports_of
from detour.ecosystems.python.source import Source

OS = Import("os")
B = Import("m", "b")


def parsed(text):
    return Source(Path("x.py"), text.encode())


@pytest.mark.parametrize(
    ("before", "item", "after"),
    [
        ("", OS, "import os\n"),
        ("x = 1", OS, "import os\n\nx = 1"),
        ('"""Doc."""\ndef f(): ...\n', OS, '"""Doc."""\n\nimport os\n\n\ndef f(): ...\n'),
        ('"""Doc."""; x = 1\n', OS, '"""Doc."""; import os; x = 1\n'),
        ("#!/bin/python\ndef f(): ...\n", OS, "#!/bin/python\n\nimport os\n\n\ndef f(): ...\n"),
        ("# About f.\ndef f(): ...\n", OS, "import os\n\n\n# About f.\ndef f(): ...\n"),
        ("# Licence\n\nx = 1\n", OS, "# Licence\n\nimport os\n\nx = 1\n"),
        ("from __future__ import annotations\n", OS, "from __future__ import annotations\n\nimport os\n"),
        ("import os\n", Import("__future__", "annotations"), "from __future__ import annotations\n\nimport os\n"),
        ("import abc\n# why\nimport sys\n", OS, "import abc\nimport os\n# why\nimport sys\n"),
        ("import abc", OS, "import abc\nimport os\n"),
        ("import os\n", OS, "import os\n"),
        ("import yaml\n", OS, "import os\n\nimport yaml\n"),
        ("import os\n\n\nimport app\n", Import("yaml"), "import os\n\nimport yaml\n\nimport app\n"),
        ("x = os.sep\nimport abc\n", OS, "import os\n\nx = os.sep\nimport abc\n"),
        ("from abc import A\nimport sys\n", OS, "from abc import A\nimport os\nimport sys\n"),
        ("import sys\nsys.path += []\nimport yaml\n", Import("app"), "import sys\nsys.path += []\nimport yaml\n\nimport app\n"),
        ("from m import a, c  # note\n", B, "from m import a, b, c  # note\n"),
        ("from m import (\n    a,  # note\n    c,\n)\n", B, "from m import (\n    a,  # note\n    b,\n    c,\n)\n"),
        ("from m import (\n    a  # note\n)\n", B, "from m import (\n    a,  # note\n    b\n)\n"),
        ("from m import (\n    a)\n", B, "from m import (\n    a,\n    b)\n"),
        ("from m import a, \\\n    c\n", B, "from m import a, b, \\\n    c\n"),
        ("from m import a\nfrom m import c\n", B, "from m import a\nfrom m import b\nfrom m import c\n"),
        ("from m import *\n", B, "from m import *\nfrom m import b\n"),
        (f"from m import {'a' * 73}\n", B, f"from m import (\n    {'a' * 73},\n    b,\n)\n"),
    ],
)  # fmt: skip
def test_an_import_lands_where_a_person_would_put_it(before, item, after):
    assert add_imports(parsed(before), [item], {"app"}).text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x: 'b'\n", "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from m import b\n\nx: 'b'\n"),
        ("import typing as t\n", "import typing as t\n\nif t.TYPE_CHECKING:\n    from m import b\n"),
        ("if TYPE_CHECKING:\n\tfrom m import a\n", "if TYPE_CHECKING:\n\tfrom m import a, b\n"),
        ("if TYPE_CHECKING:\n    X = b\n", "if TYPE_CHECKING:\n    from m import b\n    X = b\n"),
    ],
)  # fmt: skip
def test_an_import_for_checkers_goes_under_type_checking(before, after):
    assert add_imports(parsed(before), [B], (), typing_only=True).text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from m import a, b\n", "from m import a\n"),
        ("from m import b, c\n", "from m import c\n"),
        ("from m import (\n    a,\n    b,\n)\n", "from m import (\n    a,\n)\n"),
        ("import os\n\nfrom m import b\n\nx = 1\n", "import os\n\nx = 1\n"),
        ("from m import b; x = 1\n", "x = 1\n"),
        ("x = 1; from m import b\n", "x = 1\n"),
    ],
)
def test_removing_an_import_takes_nothing_else(before, after):
    assert remove_import(parsed(before), B).text == after


def test_imports_added_in_any_order_satisfy_ruff_and_are_found_by_a_scan(tmp_path):
    names = [
        "a",
        "b2",
        "b10",
        "Cat",
        "DOG",
        "_e",
        "a_rather_long_name_that_makes_lines_wrap",
        "Z" * 30,
    ]
    modules = ["os", "os.path", "typing", "yaml", "numpy.linalg", "app", "app.core"]
    rng = random.Random(2)
    for number in range(150):
        items = [Import(rng.choice([*modules, ".", ".near", "..far"]), name) for name in names]
        items += [Import(module) for module in rng.sample(modules, 3)]
        items = rng.sample(items, rng.randint(1, len(items)))
        source = parsed(
            rng.choice(["", '"""Doc."""\n']) + rng.choice(["x = 1\n", "def f(): ...\n"])
        )
        source = add_imports(source, items, {"app"})
        assert set(imports_of(source.tree)) == set(items)
        assert [seen.item for seen in Scan(source.data).imports] == imports_of(source.tree)
        (tmp_path / f"case{number}.py").write_bytes(source.data)
    settings = "--config=lint.isort.known-first-party=['app']"
    argv = ["ruff", "check", "--isolated", "--select=I", settings, "--diff", tmp_path]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
