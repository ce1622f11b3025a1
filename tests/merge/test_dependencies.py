"""Two branches each added a dependency: both stay, and nothing else is merged unchecked."""

import json
import random
import tomllib

import pytest

from detour.git.conflicted_files import _merge_lines
from detour.merge.resolve import Merged, Texts, resolve


def merged(path, *sides):
    result = resolve(path, Texts(*sides), _merge_lines(Texts(*sides)), bold=False)
    return result.text if isinstance(result, Merged) else None


def array(names, *, indent=4, last=""):
    items = json.dumps([f"{name}>=1" for name in names], indent=indent)
    return f"[project]\ndependencies = {items.replace(chr(10) + ']', last + chr(10) + ']')}\n"


def package_json(names):
    section = {"dependencies": dict.fromkeys(names, "^1")} if names else {}
    return json.dumps({"name": "shop", **section}, indent=2) + "\n"


FORMS = [
    ("pyproject.toml", array),
    ("pyproject.toml", lambda names: array(names, last=",")),
    ("api/pyproject.toml", lambda names: array(names, indent=None)),
    ("package.json", package_json),
    (
        "Cargo.toml",
        lambda names: "[dependencies]\n" + "".join(f'{n} = {{ version = "1" }}\n' for n in names),
    ),
    ("requirements/dev.txt", lambda names: "".join(f"{n}==1\n" for n in names)),
    (
        "go.mod",
        lambda names: "require (\n" + "".join(f"\tx.org/{n} v1.0.0\n" for n in names) + ")\n",
    ),
    (
        "go.sum",
        lambda names: "".join(
            f"x.org/{n} v1.0.0{m} h1:a=\n" for n in names for m in ("", "/go.mod")
        ),
    ),
]


@pytest.mark.parametrize(("path", "spell"), FORMS)
def test_both_additions_stay(path, spell):
    rng = random.Random(path)
    for _ in range(25):
        mine, other, *base = rng.sample(["aa", "bb", "cc", "dd", "ee"], rng.randint(2, 5))
        text = merged(path, *(spell(sorted(base + more)) for more in ([], [mine], [other])))
        whole = spell(sorted([*base, mine, other]))
        assert text is not None, (base, mine, other)
        if path.endswith(".toml"):
            tomllib.loads(text)
        assert sorted(text.replace(",", " ").split()) == sorted(whole.replace(",", " ").split())
        assert not path.endswith(".json") or json.loads(text) == json.loads(whole)


@pytest.mark.parametrize(
    ("path", "frame", "base", "ours", "theirs"),
    [
        ("requirements.txt", "{}", "", "a==1\n", "A==2\n"),
        ("requirements.txt", "{}", "a==1\n", "b==1\n", "a==1\nc==1\n"),
        ("pyproject.toml", "[project]\ndependencies = [\n{}]\n", "", '"a<1",\n', '"a>2",\n'),
        ("pyproject.toml", "[tool.ruff]\nignore = [\n{}]\n", "", '"E1",\n', '"E2",\n'),
        ("package.json", '{{\n"scripts": {{\n{}}}\n}}\n', "", '"a": "1"\n', '"b": "2"\n'),
        ("Cargo.toml", "[dependencies]\n{}", "", 'a = "1"\n', 'a = "2"\n'),
        ("Cargo.toml", "[dependencies]\n{}", "", 'a = "1"\n[features]\nx = []\n', 'b = "2"\n'),
    ],
)
def test_anything_else_is_left(path, frame, base, ours, theirs):
    assert merged(path, *map(frame.format, (base, ours, theirs))) is None
