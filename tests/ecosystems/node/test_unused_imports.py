"""Reading a script's imports, and which unused ones may go."""

import random
from pathlib import Path

import pytest

from detour.core.model import Finding
from detour.ecosystems.node.statements import body, statements, well_formed, without
from detour.ecosystems.node.unused import no_longer_loaded, removable


def bound(text):
    return [name for each in statements(text) for name in each.names]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import { a, b } from 'm';\n", "import { b } from 'm';\n"),
        ("import { b, type c as a } from 'm'\n", "import { b } from 'm'\n"),
        ("import a, { b } from 'm';\n", "import { b } from 'm';\n"),
        ("import b, { a } from 'm';\n", "import b from 'm';\n"),
        ("import b, * as a from 'm';\n", "import b from 'm';\n"),
        (
            "import {\r\n  a,\r\n  b, // it's b\r\n} from 'm'",
            "import {\r\n  b, // it's b\r\n} from 'm'",
        ),
        ("import {\n  b, // why,\n  a\n} from 'm'", "import {\n  b, // why,\n} from 'm'"),
        ("\ufeffimport a from 'm' with { type: 'json' };\n\nf();\n", "\ufefff();\n"),
        ("import type { a } from 'm'; // why\nf();\n", "// why\nf();\n"),
        ("import b from 'm'\nimport a from 'n'\n\nf()\n", "import b from 'm'\n\nf()\n"),
        (
            "import { a as b } from 'm';\nimport('a');\n",
            "import { a as b } from 'm';\nimport('a');\n",
        ),
    ],
)
def test_one_name_is_taken_out(before, after):
    assert without(before, ["a"]) == after


def test_what_an_early_native_compiler_writes_is_made_valid():
    assert well_formed("import type { A,type B } from 'm'", "B") == "import type { A, B } from 'm'"
    assert well_formed("import {A,type B} from 'm'", "B") == "import {A,type B} from 'm'"


def test_taking_out_names_keeps_every_other_name_and_all_the_code():
    dice = random.Random(17)
    for _ in range(500):
        names, lines = iter(f"n{n}" for n in range(99)), []
        for _ in range(dice.randint(1, 4)):
            gap = dice.choice(["", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c's,\n"])
            items = [
                dice.choice(["", "type ", "x as "]) + next(names) for _ in range(dice.randint(1, 3))
            ]
            listed = gap + f",{gap}".join(items) + dice.choice(["", ","])
            default = dice.choice(["", f"{next(names)}, "])
            lines.append(f"import {default}{{{listed} }} from 'm'{dice.choice(['', ';'])}\nf(1);\n")
        text = "".join(lines)
        going = dice.sample(bound(text), dice.randint(1, len(bound(text))))
        result = without(text, going)
        assert bound(result) == [name for name in bound(text) if name not in going], text
        assert body(result).split() == ["f(1);"] * len(lines), text
        assert ",," not in "".join(result.split()), text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("import React from 'react';\nexport default <a/>;", "JSX"),
        ("import Card from './card';\nexport default <Card/>;", "JSX"),
        ("import Card from './card';\n/** @type {Card} */\nexport let a;", "comment"),
        ("import total from './a';\nexport default ttoal(1);", "`ttoal`"),
        ("import total from './a';\nalert(1);", "module"),
        ("// @ts-ignore\nimport total from './a';\nexport {};", "suppression"),
        ("import total from './a';\n// total\nexport const totals = a.total;", None),
    ],
)
def test_what_a_linter_may_have_overlooked_stays(text, kept):
    [name], line = bound(text), 1 + text.startswith("//")
    finding = Finding(
        "lint-errors", "eslint", f"'{name}' is unused", line=line, code="no-unused-vars"
    )
    names, notes = removable(Path("a.jsx"), "a.jsx", text, [finding])
    assert names == [name] * (not kept)
    assert [kept in str(note) for note in notes] == [True] * bool(kept)


def test_a_template_may_spell_the_name_otherwise():
    text = "<script>\nimport MyCard from './a';\nexport {};\n</script>\n<my-card />"
    finding = Finding("lint-errors", "biome", "Unused.", line=2, code="noUnusedImports")
    assert removable(Path("a.js"), "a.js", text, [finding])[0] == ["MyCard"]
    assert removable(Path("a.vue"), "a.vue", text, [finding])[0] == []


KEEPS = '{"compilerOptions": {"verbatimModuleSyntax": true}}'


@pytest.mark.parametrize(
    ("file", "statement", "files", "may_matter"),
    [
        ("a.js", "import a from 'fs/promises'", {}, False),
        ("a.js", "import a from 'm'", {}, True),
        (
            "a.js",
            "import a from 'm/a'",
            {"node_modules/m/package.json": '{"sideEffects": false}'},
            False,
        ),
        ("a.ts", "import type a from 'm'", {}, False),
        ("a.ts", "import a from 'm'", {}, True),
        ("a.ts", "import a from 'm'", {"tsconfig.json": '{"extends": "./tsconfig"}'}, False),
        ("a.ts", "import 'm'", {"tsconfig.json": "{}"}, True),
        ("a.ts", "import a from 'm'", {"tsconfig.json": "{}", "tsconfig.app.json": KEEPS}, True),
        ("a.ts", "import a from 'm'", {"tsconfig.json": '{"extends": "absent"}'}, True),
        (
            "a.ts",
            "import a from 'm'",
            {"tsconfig.json": '{"extends": ["base"]}', "node_modules/base/tsconfig.json": KEEPS},
            True,
        ),
    ],
)
def test_whether_loading_a_module_may_matter(tmp_path, file, statement, files, may_matter):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert any(no_longer_loaded(tmp_path / file, statement.encode(), b"")) == may_matter
