"""The head of a Go file is read and edited exactly."""

import random
import subprocess

import pytest

from detour.ecosystems.go.effects import acts_as_it_loads
from detour.ecosystems.go.source import Import, head_of, with_import, without_import
from support import needs

BODY = "\nvar x = 1\n"


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        ("", "os", '\nimport "os"\n'),
        ("\nimport ()\n", "os", '\nimport (\n\t"os"\n)\n'),
        ('\nimport "os" // why\n', "io", '\nimport (\n\t"io"\n\t"os" // why\n)\n'),
        ('\nimport "os"\n', "a.io/b", '\nimport (\n\t"os"\n\n\t"a.io/b"\n)\n'),
        ('\nimport (\n\t"a.io/b"\n)\n', "os", '\nimport (\n\t"os"\n\n\t"a.io/b"\n)\n'),
        ('\nimport (\n\t// why\n\t"os"\n)\n', "io", '\nimport (\n\t"io"\n\t// why\n\t"os"\n)\n'),
        (
            '\nimport (\n\t"z.io/b"\n\n\t"me.io/x/a"\n)\n',
            "me.io/x/c",
            '\nimport (\n\t"z.io/b"\n\n\t"me.io/x/a"\n\t"me.io/x/c"\n)\n',
        ),
        ('\n// int f();\nimport "C"\n', "os", '\n// int f();\nimport "C"\n\nimport "os"\n'),
    ],
)
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_import_joins_its_group(before, path, after, start, ending):
    given, wanted = (
        f"{start}// Café.\npackage p\n{each}{BODY}".replace("\n", ending).encode()
        for each in (before, after)
    )
    assert with_import(given, Import(path)) == wanted


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('import "os"\n\n', ""),
        ('import (\n\t"os"\n)\n\n', ""),
        ('import (\n\t"os"\n\n\t"a.io/b"\n)\n\n', 'import (\n\t"a.io/b"\n)\n\n'),
        ('import (\n\t"io"\n\n\t"os"\n)\n\n', 'import (\n\t"io"\n)\n\n'),
        ('import (\n\t// keep\n\t"os"\n)\n\n', "import (\n\t// keep\n)\n\n"),
        ('import ("os"; "io")\n\n', 'import ( "io")\n\n'),
        ('import (\n\t_ "os"\n\t"os"\n)\n\n', 'import (\n\t_ "os"\n)\n\n'),
    ],
)
def test_an_import_leaves_no_gap(before, after):
    given, wanted = (f"package p\n\n{each}var x = 1\n".encode() for each in (before, after))
    assert without_import(given, Import("os")) == wanted


def test_any_head_gains_or_loses_just_that_import(tmp_path):
    rng = random.Random(17)
    gaps = ["\n", "\n\n", ' // import "no"\n', "\n/* ) */\n", "; ", "\r\n"]
    specs = ['"io"', '_ "embed"', 'x "a.io/b"', '. "math"', "`sort`", '"C"']
    for number in range(300):
        rest, text = rng.sample(specs, rng.randrange(6)), f"package p{rng.choice(gaps)}"
        while rest:
            some, rest = rest[: (count := rng.randint(1, 3))], rest[count:]
            inside = rng.choice(["", "\n"]) + "".join(each + rng.choice(gaps) for each in some)
            text += f"import ({inside})" if some[1:] or rng.random() < 0.5 else f"import {some[0]}"
            text += rng.choice(gaps)
        data = f'{text}var s = `\nimport "in a string"`\n'.encode()
        old, new = head_of(data).imports, Import(rng.choice(["os", "a.io/c"]))
        results = [(with_import(data, new), old | {new})]
        results += [(without_import(data, each), old - {each}) for each in sorted(old)[:2]]
        for at, (result, wanted) in enumerate(results):
            assert head_of(result).imports == wanted, (data, result)
            assert result.endswith(b'var s = `\nimport "in a string"`\n')
            (tmp_path / f"a{number}_{at}.go").write_bytes(result)
    parsed = subprocess.run([needs("gofmt"), "-l", tmp_path], capture_output=True, text=True)
    assert parsed.stderr == ""


@pytest.mark.parametrize(
    ("code", "acts"),
    [
        ("func init() {}", True),
        ('import _ "a.io/driver"', True),
        ('var v = flag.Bool("v", false, "")', True),
        ("var (\n\ta = 1\n\tb = register()\n)", True),
        ('var table = map[string]int{\n\t"a": register(),\n}', True),
        ('var ErrNo = errors.New("see f(x)")', False),
        ("var f func(int) error\n\nfunc Init() { register() }", False),
    ],
)
def test_what_a_package_does_as_it_loads(code, acts):
    assert acts_as_it_loads(f"package p\n\n{code}\n".encode()) is acts
