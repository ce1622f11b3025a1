"""Version ranges, and which locked versions may move."""

import json
import random

import pytest

from detour.core.pins import Pin, moved, table_pins
from detour.core.ranges import admits
from support import needs


@pytest.mark.parametrize(
    ("wanted", "version", "bare", "answer"),
    [
        ("1.2.3", "1.2.4", "=", False),
        ("1.2.3", "1.9.0", "^", True),
        ("0.2", "0.3.0", "^", False),
        ("1.2.*", "1.3.0", "^", False),
        (">= 1.2, < 1.5", "1.4.9", "^", True),
        ("^2.0.0-rc.1", "2.0.0-rc.1", "=", True),
        ("^2.0.0-rc.1", "2.0.0-rc.2", "=", None),
        ("^2", "2.1.0-rc.2", "=", False),
        ("latest", "1.0.0", "=", None),
        ("workspace:*", "1.0.0", "=", None),
        ("", "1.0.0", "=", True),
    ],
)
def test_ranges(wanted, version, bare, answer):
    assert admits(wanted, version, bare) is answer


def test_ranges_mean_what_they_do_to_npm(project):
    rng = random.Random(3)

    def version(parts):
        return ".".join(str(rng.randrange(3)) for _ in range(parts))

    def bound():
        parts = rng.randint(1, 3)
        operator = rng.choice(["", "=", "^", "~", ">", ">=", "<", "<=", ">= "])
        return operator + version(parts) + rng.choice(["", ".x"]) * (parts < 3)

    forms = ["{}", "{}", "{} {}", "{} || {}"]
    wanted = [rng.choice(forms).format(bound(), bound()) for _ in range(2000)]
    wanted += [f"{version(3)} - {version(rng.randint(1, 3))}" for _ in range(200)]
    pairs = [(each, version(3)) for each in wanted]
    script = """
        const own = require('module').createRequire(fs.realpathSync(process.argv[1]));
        const pairs = JSON.parse(fs.readFileSync(0));
        console.log(JSON.stringify(pairs.map(([r, v]) => own('semver').satisfies(v, r))));
    """
    done = project.call(needs("node"), "-e", script, needs("npm"), input=json.dumps(pairs))
    answers = zip(pairs, json.loads(done.stdout), strict=True)
    assert [pair for pair, answer in answers if admits(*pair) is not answer] == []


OLD = {"web": [Pin("1")], "http": [Pin("1")], "log": [Pin("1")]}


@pytest.mark.parametrize(
    ("new", "asked", "changes"),
    [
        ({"added": [Pin("1")]}, "", []),
        ({"log": [Pin("1"), Pin("2")]}, "", []),
        ({"log": [Pin("2")]}, "", ["log 1 -> 2"]),
        ({"log": [Pin("1", source="another index")]}, "", ["log 1 -> another source"]),
        ({"log": [Pin("2")], "added": [Pin("1", "log")]}, "", ["log 1 -> 2"]),
        ({"web": [Pin("2", '{ name = "http" }')], "http": [Pin("2")]}, "web", []),
        ({"web": [Pin("2", "http")], "log": [Pin("2")]}, "web", ["log 1 -> 2"]),
    ],
)
def test_only_what_was_asked_for_and_its_needs_may_move(new, asked, changes):
    assert moved(OLD, OLD | new, lambda name, _: name == asked) == changes


def test_the_projects_own_packages_are_no_pins():
    sources = {
        "app": 'source = { editable = "." }',
        "core": 'source = { virtual = "packages/core" }',
        "lib": '\n[package.source]\ntype = "directory"\nurl = "../lib"',
        "six": 'source = { registry = "https://example.invalid/virtual" }',
    }
    text = "".join(f'[[package]]\nname = "{n}"\nversion = "1"\n{s}\n\n' for n, s in sources.items())
    assert list(table_pins(text)) == list(table_pins(text.replace("\n", "\r\n"))) == ["six"]
