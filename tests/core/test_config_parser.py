import contextlib
import random

import pytest

from detour.core.config_parser import parse_config
from detour.core.errors import ConfigError

WHOLE = """
notify = ["notify-send", "Détour"]
[[steps]]
id = "lint"
type = "check"
run = "ruff check ."
on_limit = "advance"
timeout = 1.5
[[flows.ship.steps]]
id = "deploy"
run = ["./deploy", "a b"]
repeat = false
needs_upstream = true
[detours.regenerate]
match = "schema is out of date"
fix = "make schema"
changes = ["gen/**"]
[fallback]
agent = "my-agent --prompt -"
"""


def test_every_part_is_read():
    config = parse_config(WHOLE, "/p/detour.toml")
    [lint], [deploy] = config.flows["default"], config.flows["ship"]
    assert (lint.command, lint.cwd, lint.on_limit, lint.timeout) == (
        "ruff check .",
        "/p",
        "advance",
        1.5,
    )
    assert (deploy.argv, deploy.repeat, deploy.needs_upstream) == (("./deploy", "a b"), False, True)
    assert (config.detours[0].safety, config.detours[0].changes) == ("confirm", ("gen/**",))
    assert config.notify == ("notify-send", "Détour")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("on_limit", "on_limt", "`steps[1].on_limt` is not a known key. The nearest is `on_limit`"),
        ("on_limit", "command", "The nearest is `run`, of id, idle_timeout,"),
        ("[fallback]", "[fallbak]", "The nearest is `fallback`"),
        ('"advance"', '"advnce"', 'The nearest value is "advance"'),
        ("1.5", '"1.5"', "`steps[1].timeout` must be a positive number"),
        ("[[steps]]", "[steps]", "Begin each with [[steps]]"),
        ('run = "ruff check ."', "", "`steps[1].run` is missing"),
        ("repeat = false", 'repeat = "no"', "`flows.ship.steps[1].repeat` must be true or false"),
        ('match = "s', 'regex = "(s', "not a valid pattern"),
        ("flows.ship", "flows" + ".x" * 1000, "more than 500 dots"),
        ("gen/**", "../gen", "inside the project"),
        ('id = "lint"', "id = lint", "line 4"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(old, new, said):
    with pytest.raises(ConfigError) as raised:
        parse_config(WHOLE.replace(old, new), "/p/detour.toml")
    assert str(raised.value).startswith("/p/detour.toml")
    assert said in str(raised.value)


@pytest.mark.parametrize("seed", range(10))
def test_any_value_anywhere_gives_a_config_or_a_message(seed):
    rng, lines = random.Random(seed), WHOLE.splitlines()
    values = [
        "1",
        "-1",
        "nan",
        "true",
        '""',
        "[]",
        "[1]",
        '[""]',
        "{}",
        "{a = 1}",
        '"\\u0000"',
        "1979-05-27",
    ]
    for _ in range(200):
        at = rng.randrange(len(lines))
        key = lines[at].partition(" =")[0].strip("[]")
        text = "\n".join([*lines[:at], f"{key} = {rng.choice(values)}", *lines[at + 1 :]])
        with contextlib.suppress(ConfigError):
            steps = [step for flow in parse_config(text, "f").flows.values() for step in flow]
            assert all(step.id and step.argv[0] for step in steps)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_windows_saves_it(project, encoding):
    project.write({"detour.toml": '[[steps]]\r\nid = "é"\r\nrun = "echo é"\r\n'.encode(encoding)})
    assert project.detour("run").stdout == "é\n"
