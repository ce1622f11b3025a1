"""Whether a merged text is as sound as the two that it came from."""

import ast
import builtins
import json
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable
from xml.parsers import expat

_PROSE = re.compile(r"(?!CMakeLists).*\.(?:md|rst|adoc|txt)|[A-Z]+")  # the last as in README
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

# Each reader raises if the text does not parse, and counts the flaws that a bad merge leaves.
Reader = Callable[[str], Counter[str]]


def is_prose(path: str) -> bool:
    return bool(_PROSE.fullmatch(path.rpartition("/")[2]))


def is_sound(path: str, merged: str, ours: str, theirs: str) -> bool:
    """It parses if both sides do, has no flaw of its own, and closes the brackets that they do."""
    reader = _READERS.get(path.rpartition(".")[2].lower())
    if reader:
        mine, other = _flaws(reader, ours), _flaws(reader, theirs)
        if mine is not None and other is not None:
            found = _flaws(reader, merged)
            return found is not None and not found - (mine + other)
    unclosed = _unclosed(ours)
    return unclosed != _unclosed(theirs) or unclosed == _unclosed(merged)


def _flaws(reader: Reader, text: str) -> Counter[str] | None:
    try:
        return reader(text.encode(errors="replace").decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError, expat.ExpatError):
        return None


def _unclosed(text: str) -> list[int]:
    return [text.count(opening) - text.count(closing) for opening, closing in ("()", "[]", "{}")]


def _again(names: list[str]) -> Counter[str]:
    return Counter(names) - Counter(set(names))


def _python(text: str) -> Counter[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text)
    repeats: Counter[str] = Counter()
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            repeats += _again([each.name for each in node.body if isinstance(each, _DEFINITIONS)])
        elif isinstance(node, ast.Call):
            repeats += _again([each.arg for each in node.keywords if each.arg])
        elif isinstance(node, ast.arguments):
            repeats += _again([each.arg for each in node.args + node.kwonlyargs])
        elif isinstance(node, ast.Dict):
            repeats += _again([repr(k.value) for k in node.keys if isinstance(k, ast.Constant)])
    return repeats + _loose_names(tree)


def _loose_names(tree: ast.Module) -> Counter[str]:
    """Names that are used but bound nowhere in the file, or imported but never used."""
    used: set[str] = set()
    imported: set[str] = set()
    bound = set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            imported.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(name := getattr(node, "name", None), str):
            bound.add(name)
    unbound = [f"unbound {name}" for name in used - bound - imported]
    return Counter(unbound + [f"unused {name}" for name in imported - used])


def _json(text: str) -> Counter[str]:
    repeats: Counter[str] = Counter()
    json.loads(text, object_pairs_hook=lambda pairs: repeats.update(_again([k for k, _ in pairs])))
    return repeats


def _toml(text: str) -> Counter[str]:
    tomllib.loads(text)
    return Counter()


def _xml(text: str) -> Counter[str]:
    expat.ParserCreate().Parse(text, True)
    return Counter()


_READERS: dict[str, Reader] = {
    "py": _python,
    "pyi": _python,
    "json": _json,
    "toml": _toml,
    "xml": _xml,
}
