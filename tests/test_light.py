"""The stand-ins that keep a passing command cheap must do what the real modules do."""

import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import detour
from detour.core.model import command_line
from detour.light import compact_json
from detour.shell.functions import _LAUNCH
from support import lacks

SOURCE = str(Path(detour.__file__).parents[1])
LETTERS = "ab-_./=@%+:, '\"\\$\n\0\x7fé好😀\udc80"
DESCRIBE_VALUES = """
import sys
sys.path += [sys.argv[1]]
if sys.argv[2:]:
    import typing
import detour.cli.watched
print("typing" in sys.modules)
modules = [m for name, m in sorted(sys.modules.items()) if name.startswith("detour.")]
for made in (each for module in modules for each in vars(module).values()):
    if isinstance(made, type) and issubclass(made, tuple):
        members = sorted(name for name in vars(made) if not name.startswith("_"))
        defaults = {name: getattr(v, "__name__", v) for name, v in made._field_defaults.items()}
        print(made.__module__, made.__qualname__, made._fields, defaults, repr(made.__doc__))
        print(members, list(made.__annotations__))
"""


def text(chance):
    return "".join(chance.choices(LETTERS, k=chance.randrange(4)))


def value(chance, depth=0):
    plain = [None, True, False, 0, -7, 2**70, 0.25, -1e-9, 1e308, float("nan"), float("inf")]
    if depth > 2 or chance.random() < 0.5:
        return chance.choice([text(chance), chance.choice(plain)])
    items = [value(chance, depth + 1) for _ in range(chance.randrange(4))]
    keyed = {chance.choice([text(chance)] * 9 + [3, None]): item for item in items}
    return chance.choice([items, tuple(items), keyed])


def test_compact_json_is_that_of_the_standard_library():
    chance = random.Random(1)
    for each in (value(chance) for _ in range(2000)):
        assert compact_json(each) == json.dumps(each, separators=(",", ":"))


def test_a_command_line_is_quoted_as_by_shlex():
    chance = random.Random(2)
    for _ in range(2000):
        argv = [text(chance) for _ in range(chance.randrange(1, 4))]
        assert command_line(argv) == shlex.join(argv)


def test_named_tuples_are_the_same_with_and_without_typing():
    start = [sys.executable, "-SEP", "-c", DESCRIBE_VALUES, SOURCE]
    light, real = (subprocess.check_output(start + more, text=True) for more in ([], ["typing"]))
    assert light.startswith("False\n") and real.startswith("True\n")
    assert "RunResult" in light
    assert light.splitlines()[1:] == real.splitlines()[1:]


def test_a_watched_command_that_passes_loads_none_of_the_real_ones(project):
    try:
        os.waitpid(os.posix_spawnp("true", ["true"], {}, setsid=True), 0)
    except NotImplementedError:  # as in conda's builds, where Detour falls back on `subprocess`
        lacks("a Python whose posix_spawn has setsid")
    line = 'exec "$@" 3 $$ echo 3 passed 3</bin/sh'
    start = [sys.executable, "-Ximporttime", "-SEP", "-c", _LAUNCH, SOURCE]
    done = project.call("sh", "-c", line, "sh", *start, env={"SOME_API_KEY": "x" * 20})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.stdout, done.returncode) == ("3 passed\n", 0)
    assert "detour.engine.steps" in imported
    assert imported.isdisjoint({"typing", "signal", "json", "re", "enum", "site"})
