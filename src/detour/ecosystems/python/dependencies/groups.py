"""The lists of dependencies in pyproject.toml, setup.cfg, setup.py, Pipfile and tox.ini."""

import ast
import configparser
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from packaging.requirements import Requirement

from detour.ecosystems.python.dependencies.requirements import (
    key,
    logical_lines,
    parse_all,
    parse_requirement,
)
from detour.ecosystems.python.project import read_toml, table
from detour.ecosystems.python.source import Source, SourceError
from detour.host.project_files import MAX_MANIFEST_BYTES, read_text

Purpose = Literal["runtime", "test", "typing", "docs", "dev", "other"]
Syntax = Literal["array", "poetry", "lines", "cfg", "setup", "pipfile", "tox"]

_WORDS: dict[Purpose, str] = {
    "test": "test tests testing pytest unittest",
    "typing": "typing type types typecheck mypy pyright stubs",
    "docs": "doc docs documentation",
    "dev": "dev devel develop development local",
    "runtime": "base common main prod production runtime install core app",
}
_ARRAYS: dict[tuple[str, ...], str] = {
    ("project", "dependencies"): "",
    ("tool", "flit", "metadata", "requires"): "",
    ("tool", "uv", "dev-dependencies"): "dev",
}
_TABLES_OF_ARRAYS: tuple[tuple[str, ...], ...] = (
    ("dependency-groups",),
    ("project", "optional-dependencies"),
    ("tool", "pdm", "dev-dependencies"),
    ("tool", "flit", "metadata", "requires-extra"),
)
_POETRY = ("tool", "poetry")


class Group(NamedTuple):
    """One list of dependencies."""

    path: Path
    syntax: Syntax
    keys: tuple[str, ...]  # where in the file it is
    name: str  # empty for what the project needs to run
    requirements: tuple[Requirement, ...] = ()

    @property
    def names(self) -> set[str]:
        return {key(each.name) for each in self.requirements}

    @property
    def purpose(self) -> Purpose:
        words = set(re.split(r"[\W_]+", self.name.lower())) - {""}
        if not words:
            return "runtime"
        for purpose, known in _WORDS.items():
            # `base.txt` is what a project runs on; an extra called "base" is still an extra.
            if words & set(known.split()) and (purpose != "runtime" or self.syntax == "lines"):
                return purpose
        return "other"

    @property
    def is_for_developers(self) -> bool:
        """Whether it belongs in the environment in which the project is worked on."""
        return self.syntax != "tox" and self.purpose not in ("docs", "other")


def pyproject_groups(path: Path) -> Iterator[Group]:
    document = read_toml(path)
    arrays = dict(_ARRAYS)
    for keys in _TABLES_OF_ARRAYS:
        arrays |= {(*keys, name): name for name in table(document, *keys)}
    for name in table(document, "tool", "hatch", "envs"):
        for field in ("dependencies", "extra-dependencies"):
            arrays["tool", "hatch", "envs", name, field] = "dev" if name == "default" else name
    for keys, name in arrays.items():
        if isinstance(items := table(document, *keys[:-1]).get(keys[-1]), list):
            yield Group(path, "array", keys, name, parse_all(items))
    tables: dict[tuple[str, ...], str] = {(*_POETRY, "dependencies"): ""}
    tables[(*_POETRY, "dev-dependencies")] = "dev"
    for name in table(document, *_POETRY, "group"):
        tables[(*_POETRY, "group", name, "dependencies")] = name
    for keys, name in tables.items():
        if keys[-1] in table(document, *keys[:-1]):
            yield Group(path, "poetry", keys, name, _from_table(table(document, *keys)))


def pipfile_groups(path: Path) -> Iterator[Group]:
    document = read_toml(path)
    for section, name in (("packages", ""), ("dev-packages", "dev")) if document else ():
        yield Group(path, "pipfile", (section,), name, _from_table(table(document, section)))


def _from_table(entries: Mapping[str, Any]) -> tuple[Requirement, ...]:
    found = []
    for name, value in entries.items():
        for entry in value if isinstance(value, list) else [value]:
            spec = _spell(name, entry if isinstance(entry, dict) else {"version": entry})
            found.append(parse_requirement(spec) or parse_requirement(name))
    return tuple(each for each in found if each and each.name != "python")


def _spell(name: str, entry: Mapping[str, Any]) -> str:
    """One entry of Poetry's or Pipenv's as a standard requirement."""
    if place := next((entry[k] for k in ("git", "path", "url", "file") if k in entry), None):
        return f"{name} @ {str(place).replace(' ', '%20')}"
    extras = entry["extras"] if isinstance(entry.get("extras"), list) else []
    markers = [f"({entry['markers']})"] if entry.get("markers") else []
    markers += [f"sys_platform == '{entry['platform']}'"] if "platform" in entry else []
    for bound in _specifiers(str(entry.get("python", ""))):
        version = bound.lstrip("<>=!~")
        markers.append(f"python_full_version {bound.removesuffix(version)} '{version}'")
    versions = ",".join(_specifiers(str(entry.get("version", ""))))
    spec = f"{name}[{','.join(map(str, extras))}]{versions}"
    return f"{spec}; {' and '.join(markers)}" if markers else spec


def _specifiers(constraint: str) -> Iterator[str]:
    """Poetry's `^1.2` and `~1.2` in standard form. Alternatives have none, and allow anything."""
    parts = re.findall(r"([<>=!~^]{0,3}) ?(\d[\w.*+]*)", constraint[:200])
    for operator, version in [] if "|" in constraint else parts:
        if operator not in ("^", "~"):
            yield f"{'==' if operator in ('', '=') else operator}{version}"
            continue
        numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
        first_nonzero = next((at for at, number in enumerate(numbers) if number), len(numbers) - 1)
        at = first_nonzero if operator == "^" else min(1, len(numbers) - 1)
        yield f">={version}"
        yield "<" + ".".join(map(str, [*numbers[:at], numbers[at] + 1]))


def read_ini(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    try:
        parser.read_string(read_text(path))
    except configparser.Error:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def setup_cfg_groups(path: Path) -> Iterator[Group]:
    sections = read_ini(path)
    places = {("options", "install_requires"): "", ("options", "tests_require"): "test"}
    extras = "options.extras_require"
    places |= {(extras, name): name for name in sections.get(extras, {})}
    for (section, option), name in places.items():
        value = sections.get(section, {}).get(option)
        if value is not None and not value.strip().startswith("file:"):
            items = logical_lines(value) if "\n" in value else _on_one_line(value)
            yield Group(path, "cfg", (section, option), name, parse_all(items))


def _on_one_line(value: str) -> list[str]:
    return [value] if parse_requirement(value) else value.split(";")


def tox_groups(path: Path) -> Iterator[Group]:
    for section, options in read_ini(path).items():
        if section.startswith("testenv") and "deps" in options:
            lines = map(_without_factor, logical_lines(options["deps"]))
            name = section.partition(":")[2] or "test"
            yield Group(path, "tox", (section, "deps"), name, parse_all(lines))


def _without_factor(line: str) -> str:
    """In `lowest: a==1.0` the version is for one cell of a test matrix; only the name counts."""
    factor, _, spec = line.rpartition(": ")
    return each.name if factor and (each := parse_requirement(spec)) and not each.url else spec


class SetupScript:
    """The arguments of the `setup()` call in a setup.py, which is read and never run."""

    def __init__(self, source: Source) -> None:
        self.source = source
        nodes = list(ast.walk(source.tree))
        calls = (node for node in nodes if isinstance(node, ast.Call))
        self.call = next((c for c in calls if ast.unparse(c.func).endswith("setup")), None)
        self._assigned: dict[str, list[ast.expr]] = {}
        for node in nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self._assigned.setdefault(ast.unparse(target), []).append(node.value)

    @classmethod
    def read(cls, path: Path) -> "SetupScript | None":
        try:
            usable = path.is_file() and path.stat().st_size <= MAX_MANIFEST_BYTES
            return cls(Source.read(path)) if usable else None
        except (OSError, SourceError):
            return None

    def entries(self, node: ast.expr | None) -> dict[str, ast.expr]:
        """The keywords of a call or the items of a dict, with variables looked up."""
        pairs: list[tuple[object, ast.expr]] = []
        if isinstance(node, ast.Call):
            pairs = [(keyword.arg, keyword.value) for keyword in node.keywords]
        elif isinstance(node, ast.Dict):
            names = [getattr(name, "value", None) for name in node.keys]
            pairs = list(zip(names, node.values, strict=True))
        spread = [self._value(value) for name, value in pairs if name is None and node is self.call]
        pairs += [
            pair for each in spread if each is not node for pair in self.entries(each).items()
        ]
        return {name: self._value(value) for name, value in pairs if isinstance(name, str)}

    @property
    def is_open(self) -> bool:
        """Whether `setup(**settings)` may pass more than can be read here."""
        return self.call is None or any(keyword.arg is None for keyword in self.call.keywords)

    def at(self, keys: tuple[str, ...]) -> ast.expr | None:
        node: ast.expr | None = self.call
        for name in keys:
            node = self.entries(node).get(name)
        return node

    def extendable(self, keys: tuple[str, ...]) -> ast.expr | None:
        """Like `at`, but of `BASE + for_this_platform` the first part."""
        node = self.at(keys)
        while isinstance(node, ast.BinOp) and isinstance(node.left, ast.BinOp):
            node = node.left
        return self._value(node.left) if isinstance(node, ast.BinOp) else node

    def can_extend(self, keys: tuple[str, ...]) -> bool:
        """Whether a literal list is there, which no later assignment replaces."""
        node = self.extendable(keys)
        replaced = any(len(each) > 1 and node in each for each in self._assigned.values())
        return isinstance(node, ast.List | ast.Tuple) and not replaced

    def _value(self, node: ast.expr) -> ast.expr:
        return self._assigned.get(node.id, [node])[0] if isinstance(node, ast.Name) else node

    def strings(self, node: ast.expr) -> list[object]:
        parts = (self._value(part) for part in ast.walk(node) if isinstance(part, ast.expr))
        leaves = (leaf for part in parts for leaf in getattr(part, "elts", ()))
        return [leaf.value for leaf in leaves if isinstance(leaf, ast.Constant)]


def setup_py_groups(path: Path) -> Iterator[Group]:
    if (script := SetupScript.read(path)) is None:
        return
    places: dict[tuple[str, ...], str] = {("install_requires",): "", ("tests_require",): "test"}
    for name in script.entries(script.at(("extras_require",))):
        places["extras_require", name] = name
    for keys, name in places.items():
        if isinstance(node := script.at(keys), ast.List | ast.Tuple | ast.BinOp):
            yield Group(path, "setup", keys, name, parse_all(script.strings(node)))
