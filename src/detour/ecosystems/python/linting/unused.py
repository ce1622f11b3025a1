"""An import that its file never uses may still be needed. Tell which are."""

import ast
import re
from collections.abc import Collection
from itertools import islice

from detour.core.slips import is_one_slip
from detour.ecosystems.python.dependencies.well_known import known_prefix
from detour.ecosystems.python.imports.effects import is_dormant
from detour.ecosystems.python.imports.loading import reachable, users
from detour.ecosystems.python.imports.modules import INIT, Modules, is_test
from detour.ecosystems.python.imports.scan import Scan, Seen
from detour.ecosystems.python.imports.statements import Import, statements
from detour.ecosystems.python.imports.symbols import Symbol, resolve
from detour.host.project_files import read_text
from detour.text import Message, say

MAX_FOLLOWED = 50  # files read to see what an import sets off
_ACTIVE_STANDARD = ("readline", "rlcompleter", "this", "antigravity", "site", "encodings")
_ACTIVE_WORDS = re.compile(
    r"patch|plugin|signal|hook|regist|enable_|autoload|experimental|mplot3d|accessor|_codec"
    r"|^(?:gevent|eventlet|seaborn|rioxarray|pillow_\w+|setuptools|pysqlite3|tensorflow_\w+)\b"
)
_COMMENTED = re.compile(
    rb"(?i)#.{0,200}(?:side.?effect|regist|patch|needed|required|keep|not remove)"
)
_UNREAD = re.compile(rb"(?:>>> |# type: (?!ignore)|\b(?:eval|exec|globals)\()(.*)")
_LAUNCHERS = ("pyproject.toml", "setup.cfg", "setup.py", "Procfile", "Dockerfile", "Makefile")
_INERT_DECORATORS = re.compile(
    r"(?:\w+\.)?(?:dataclass|define|frozen|cache|lru_cache|wraps|overload|final|unique"
    r"|(?:async)?contextmanager|total_ordering|runtime_checkable|singledispatch)\b"
)
_INERT_BASES = re.compile(
    r"(?:\w+\.)?(?:\w*(?:Error|Exception|Warning|Enum)|object|ABC|Generic|Protocol|NamedTuple"
    r"|TypedDict|BaseModel|dict|list|set|tuple|str|int)\b"
)


def dropped(before: bytes, after: bytes) -> list[Seen]:
    """The imports whose names a fix took out of a file."""

    def key(item: Import) -> str:
        return item.alias or item.name or item.module

    kept = {key(seen.item) for seen in Scan(after).imports}
    gone = (seen for seen in Scan(before).imports if key(seen.item) not in kept)
    return [seen for seen in gone if seen.item.module != "__future__"]


def why_needed(
    modules: Modules, file: str, item: Import, undefined: Collection[str]
) -> Message | None:
    """`undefined` are the names that the same run found missing."""
    words = {"name": item.bound, "file": file}
    if slip := next((name for name in undefined if is_one_slip(name, item.bound)), None):
        return say("lint.kept_misspelt", **words, slip=slip)
    if _is_for_pytest(modules, file, item):
        return say("lint.kept_fixture", **words)
    is_setting = "settings" in file and item.bound.isupper()
    if is_setting or (file.endswith(INIT) and item.name and not item.is_standard):
        return say("lint.kept_export", **words)
    if _is_entry_point(modules, file, item):
        return say("lint.kept_entry_point", **words)
    if _is_used_in_text(modules.scan(file).data, item.bound):
        return say("lint.kept_in_text", **words)
    if user := next(users(modules, file, item.bound), None):
        return say("lint.kept_used", **words, user=user)
    return None


def _is_entry_point(modules: Modules, file: str, item: Import) -> bool:
    """A server or an installed script asks for `module:name`."""
    stem = file.rpartition("/")[2].removesuffix(".py")
    if stem in ("wsgi", "asgi") and item.bound in ("app", "application"):
        return True
    project = modules.root / modules.project(file)
    reference = re.compile(rf"\b{re.escape(stem)}:{re.escape(item.bound)}\b")
    return any(reference.search(read_text(project / name)) for name in _LAUNCHERS)


def _is_used_in_text(data: bytes, name: str) -> bool:
    """Ruff reads no doctests, type comments or evaluated strings."""
    word = re.compile(rb"(?<![\w.])%b\b" % re.escape(name.encode()))
    texts = [match[1] for match in _UNREAD.finditer(data) if word.search(match[1])]
    return bool(texts) and not any(b"import " in text for text in texts)


def _is_for_pytest(modules: Modules, file: str, item: Import) -> bool:
    """pytest finds fixtures, hooks and tests by their names in a module."""
    if not item.name or item.is_standard or item.module == "pytest":
        return False
    symbol = resolve(modules, file, item)
    node = symbol.node if isinstance(symbol, Symbol) else None
    if any("fixture" in ast.unparse(each) for each in getattr(node, "decorator_list", ())):
        return True
    if not is_test(file):
        return False
    if item.bound.startswith(("test", "Test", "pytest_")) and item.bound != "TestClient":
        return True
    if not item.bound.islower() or isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    mentions = re.findall(rb"\b%b\b" % item.bound.encode(), modules.scan(file).data)
    return file.endswith("conftest.py") or len(mentions) > 1


def may_have_effects(modules: Modules, file: str, seen: Seen, after: bytes) -> bool:
    """Whether the program might behave differently once this import is gone."""
    item, data = seen.item, modules.scan(file).data
    if seen.when == "typing":
        return False
    line = data[seen.offset + 1 : seen.offset + 400].partition(b"\n")[0]
    if _COMMENTED.search(line):
        return True
    remaining = [each.item for each in Scan(after).imports if each.when == "always"]
    if loaded := modules.loads(file, item):
        anyway = {file, *modules.packages_around(file)}
        anyway.update(each for other in remaining for each in modules.loads(file, other))
        # A name was imported to be used, so only its own module counts; a module, for all it does.
        whole = not item.name or loaded[-1] != modules.find(file, item.module)
        set_off = (
            islice(reachable(modules, loaded[-1:], anyway), MAX_FOLLOWED) if whole else loaded[-1:]
        )
        return any(_acts_on_load(modules, each) for each in set_off if each not in anyway)
    if item.is_standard:
        return not item.name and item.module.partition(".")[0] in _ACTIVE_STANDARD
    if _ACTIVE_WORDS.search(item.module) and all(each.module != item.module for each in remaining):
        return True
    if item.name:
        return item.name.startswith(("enable_", "register"))
    return not item.alias and ("." in item.module or not known_prefix(item.module))


def _acts_on_load(modules: Modules, file: str) -> bool:
    if not (source := modules.source(file)):
        return True
    body = [node for node in source.tree.body if not is_dormant(node)]
    return any(map(_acts, statements(body)))


def _acts(node: ast.stmt) -> bool:
    """A call, a change to another object, or a definition that may register itself."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Call)
    if isinstance(node, ast.Assign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return any(isinstance(each, ast.Attribute | ast.Subscript) for each in targets)
    decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
    bases = map(ast.unparse, getattr(node, "bases", ()))
    return not all(map(_INERT_DECORATORS.match, decorators)) or not all(
        map(_INERT_BASES.match, bases)
    )
