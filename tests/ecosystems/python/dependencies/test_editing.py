import codecs
import random
import textwrap

import pytest

from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies.editing import declare
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.places import places_for

pytestmark = pytest.mark.quick

TOML, CFG, PY, TXT = "pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"
# «» marks what declaring "mid>=1" adds.
RUNTIME = [
    (TOML, '[project]\ndependencies = [«"mid>=1"»]\n'),
    (TOML, '[project]\ndependencies = [\n«    "mid>=1",\n»]\n'),
    (TOML, "[project]\ndependencies = ['a', «'mid>=1', »'z']\n"),
    (TOML, '[project]\ndependencies = [\n  "z",  # why\n  "a",\n«  "mid>=1",\n»]\n'),
    (TOML, '[project]\ndependencies = [\n  "a"«,»  # why\n«  "mid>=1"\n»]\n'),
    (TOML, '[project]\ndependencies = [\n  # none yet\n«  "mid>=1",\n»]\n'),
    (TOML, '[project]\nname = "x"\n«dependencies = ["mid>=1"]\n»\n[project.urls]\na = "b"\n'),
    (TOML, '[tool.poetry.dependencies]\npython = "^3.9"\n«mid = ">=1"\n»\n[tool.x]\n'),
    (TOML, '[tool.poetry]\nname = "x"\n«\n[tool.poetry.dependencies]\nmid = ">=1"\n»'),
    (
        TOML,
        '[project]\ndependencies = []\noptional-dependencies.mid = [«"mid>=1"»]\nurls.a = "b"\n',
    ),
    (CFG, "[options]\ninstall_requires =\n\ta\n\t# note\n«\tmid>=1\n»zip_safe = no\n"),
    (CFG, "[options]\ninstall_requires =\n«    mid>=1\n»\n[flake8]\n"),
    (CFG, "[options]\ninstall_requires = a; b«; mid>=1»\n"),
    (CFG, "[options]\nzip_safe = no\n«install_requires =\n    mid>=1\n»\n[flake8]\n"),
    (CFG, "[metadata]\nname = x\n«\n[options]\ninstall_requires =\n    mid>=1\n»"),
    (PY, "setup(name='é', install_requires=['a'«, 'mid>=1'»])\n"),
    (PY, 'setup(install_requires=(«"mid>=1",»))\n'),
    (
        PY,
        'NEEDS = [\n    "a"«,»  # why\n«    "mid>=1"\n»]\nsetuptools.setup(install_requires=NEEDS)\n',
    ),
    (PY, 'setup(\n    name="x",\n«    install_requires=["mid>=1"],\n»)\n'),
    (TXT, "# ours\na\n«mid>=1\n»z\n"),
    (TXT, "z\n\n# more\na«\nmid>=1\n»"),
    (TXT, "«mid>=1\n»"),
]
TEST = [
    (
        TOML,
        '[project]\n[project.optional-dependencies]\ndev = ["tox"]\ntests = ["pytest"«, "mid>=1"»]\n',
    ),
    (TOML, '[project]\n[dependency-groups]\ndev = [{include-group = "a"}«, "mid>=1"»]\n'),
    (TOML, '[project]\n[dependency-groups]\nlint = []\n«dev = ["mid>=1"]\n»'),
    (TOML, '[project]\nname = "x"«\n\n[dependency-groups]\ndev = ["mid>=1"]\n»'),
    (TOML, '[tool.poetry.dev-dependencies]\npytest = "*"\n«mid = ">=1"\n»'),
    (TOML, '[tool.poetry]\n«\n[tool.poetry.group.dev.dependencies]\nmid = ">=1"\n»'),
    (CFG, "[options.extras_require]\ntesting =\n  pytest\n«  mid>=1\n»docs = sphinx\n"),
    (PY, 'setup(extras_require={"test": ["pytest"«, "mid>=1"»]})\n'),
    (PY, 'setup(extras_require={"a": []«, "dev": ["mid>=1"]»})\n'),
    (PY, 'setup(name="x"«, extras_require={"dev": ["mid>=1"]}»)\n'),
    ("requirements/tests.in", "-r base.txt\n«mid>=1\n»"),
    (TXT, "flask\n«mid>=1\n»pytest\n"),
]
CASES = [("runtime", *case) for case in RUNTIME] + [("test", *case) for case in TEST]


def before_and_after(marked):
    parts = marked.replace("»", "«").split("«")
    return "".join(parts[::2]), "".join(parts)


def declared(folder, name, data, purpose):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    [group] = places_for(Manifest(folder, folder), purpose, {"mid"})
    assert group.path == path
    path.write_bytes(declare(data, group, "mid", ">=1"))
    assert Manifest(folder, folder).declares("mid", purpose)
    return path.read_bytes()


@pytest.mark.parametrize(("purpose", "name", "marked"), CASES)
def test_a_declaration_lands_where_a_person_would_put_it(tmp_path, purpose, name, marked):
    before, after = before_and_after(marked)
    assert declared(tmp_path, name, before.encode(), purpose).decode() == after


@pytest.mark.parametrize(
    ("purpose", "name", "marked"), [c for c in CASES if "\n" in before_and_after(c[2])[0]]
)
def test_a_mark_and_windows_line_ends_stay(tmp_path, purpose, name, marked):
    before, after = (
        text.replace("\n", "\r\n").encode("utf-8-sig") for text in before_and_after(marked)
    )
    assert declared(tmp_path, name, before, purpose) == after


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")]
)
def test_another_encoding_stays(tmp_path, mark, encoding):
    before, after = (
        mark + text.encode(encoding) for text in before_and_after("# é\r\na\r\n«mid>=1\r\n»")
    )
    assert declared(tmp_path, TXT, before, "runtime") == after


def test_any_layout_of_a_list_gains_exactly_one_item(tmp_path):
    rng = random.Random(2)
    gaps = ["", " ", "\n", "\n    ", "  # a, ] (\n  ", "\n\n\t"]
    for _ in range(300):
        names = rng.sample(["a", "b", "y", "z"], rng.randrange(4))
        items = [f"{rng.choice(gaps)}{name!r}{rng.choice(gaps)}" for name in names]
        array = f"[{','.join(items)}{rng.choice([',', '']) * bool(names)}{rng.choice(gaps)}]"
        for name, text in (
            (TOML, f"[project]\ndependencies = {array}\n"),
            (PY, f"setup(install_requires={array})\n"),
        ):
            declared(tmp_path, name, text.encode(), "runtime")
            assert Manifest(tmp_path, tmp_path).known_names == {*names, "mid"}, text
            (tmp_path / name).unlink()


def test_damaged_manifests_are_edited_or_refused(tmp_path):
    rng = random.Random(3)
    for purpose, name, marked in CASES * 10:
        text = list(before_and_after(marked)[0] or "a")
        text[rng.randrange(len(text))] = rng.choice("[]=\"'\n#\\ {}.,\0é")
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(text))
        for group in places_for(Manifest(tmp_path, tmp_path), purpose, {"mid"}):
            try:
                assert b"mid" in declare(path.read_bytes(), group, "mid", "")
            except DetourError as error:
                assert "Declare mid yourself" in str(error)
        path.unlink()


def test_a_computed_setup_script_defers_to_its_requirements_file(tmp_path):
    script = """
        setup(install_requires=open("requirements.txt").read().splitlines())
    """
    (tmp_path / PY).write_text(textwrap.dedent(script))
    assert declared(tmp_path, TXT, b"a\n", "runtime") == b"a\nmid>=1\n"
