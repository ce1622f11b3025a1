"""A script for the project's own interpreter: what would an import give, and does it fit its uses?

It runs on any Python from 3.8, with nothing of Detour's. It reads a list of questions as JSON and
prints a list of answers; `installed.py` is the other end.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import re
import sys
import types
import typing
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

MAX_PACKAGE_FILES = 1_000
# Importing these does something.
_ACTIVE = ("antigravity", "this", "__hello__", "__phello__", "idlelib", "setup", "conftest")
_DEFINITION = rb"\n(?:class|def|async def|from \S+ import \w+ as) %b\b"
_ASIDE = re.compile(r"^_|test|^(?:locale|migrations|v1|deprecated)$")  # folders not searched
_MISSING = object()
_UNFOLLOWED = object()  # an attribute's attribute, which may be set only later
_kept: list[object] = []  # an id stays unique only while its object lives
_asked_for: set[str] = set()  # submodules that their package does not load by itself


def load(module: str) -> Any:
    if module.partition(".")[0] in _ACTIVE or module.endswith("__main__"):
        return _MISSING
    try:
        return importlib.import_module(module)
    except BaseException as error:  # a module may do anything as it loads, even exit
        wants_django = type(error).__name__ in ("ImproperlyConfigured", "AppRegistryNotReady")
        return load(module) if wants_django and set_up_django() else _MISSING


def set_up_django() -> bool:
    """Much of Django loads only once it has settings. These run none of the project's code."""
    apps = [f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions")]
    try:
        importlib.import_module("django.conf").settings.configure(INSTALLED_APPS=apps)
        importlib.import_module("django").setup()
    except Exception:  # also if it has been done before
        return False
    return True


def member(holder: Any, name: str) -> Any:
    try:
        return getattr(holder, name)
    except Exception:
        if not isinstance(holder, types.ModuleType) or not hasattr(holder, "__path__"):
            return _MISSING
    _asked_for.add(f"{holder.__name__}.{name}")
    return load(f"{holder.__name__}.{name}")


def stem_of(module: str) -> str | None:
    """Where a module is, without its suffix and without importing its package."""
    top, *rest = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    folders = list(spec.submodule_search_locations or ())
    return os.path.join(folders[0], *rest) if folders else os.path.splitext(spec.origin or "")[0]


def read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def may_offer(module: str, name: str) -> bool:
    """Looks at the text first, since importing a large package takes a second."""
    stem = stem_of(module)
    text = read(f"{stem}/__init__.py") or read(f"{stem}.py")
    if not text or name.encode() in text or b"import *" in text:
        return True
    return os.path.exists(f"{stem}/{name}.py") or os.path.isdir(f"{stem}/{name}")


def is_offered(module: Any, name: str, value: object) -> bool:
    """Whether a name is the module's own, rather than something that it imported for itself."""
    if f" import {name} as {name}".encode() in read(getattr(module, "__file__", None) or ""):
        return True  # which is how a module says that it passes a name on
    if isinstance(value, types.ModuleType):
        return value.__name__ == f"{module.__name__}.{name}" or (value is os.path and module is os)
    if hasattr(module, "__all__") and name in module.__all__:
        return True
    own = str(module.__name__).lstrip("_")
    home = str(getattr(value, "__module__", None) or own).lstrip("_")
    if hasattr(module, "__path__"):
        return home.partition(".")[0] == own.partition(".")[0]
    return home == own


def homes(package: str, name: str) -> Iterator[str]:
    """The public modules of a package that may offer a name, shortest first."""
    yield package
    stem = stem_of(package)
    # Also a function that is made by another: `gettext_lazy = lazy(gettext)`.
    made = rb"|\n%b = \w+\(" % name.encode() if name.islower() and "_" in name else b""
    definition = re.compile(_DEFINITION % name.encode() + made)
    budget = MAX_PACKAGE_FILES
    for folder, folders, files in os.walk(stem) if stem else ():
        folders[:] = sorted(each for each in folders if not _ASIDE.search(each))
        for file in sorted(each for each in files if each.endswith(".py")):
            if (budget := budget - 1) < 0:
                return
            if definition.search(read(os.path.join(folder, file))):
                parts = os.path.relpath(os.path.join(folder, file[:-3]), stem).split(os.sep)
                public = [part for part in parts if part[0] != "_"]
                yield from (".".join([package, *public[: n + 1]]) for n in range(len(public)))


def holders(package: str, name: str, uses: list[dict[str, Any]]) -> Iterator[str]:
    """The parent of the one public module so named that defines all that is asked of it."""
    stem = stem_of(package)
    if not stem or not uses or not all(use["attributes"] for use in uses):
        return
    wanted = [re.compile(_DEFINITION % use["attributes"][0].encode()) for use in uses]
    found = []
    for folder, folders, files in islice(os.walk(stem), MAX_PACKAGE_FILES):
        folders[:] = [each for each in folders if not _ASIDE.search(each)]
        text = read(os.path.join(folder, f"{name}.py")) if f"{name}.py" in files else b""
        if all(each.search(text) for each in wanted):
            found.append(package + folder[len(stem) :].replace(os.sep, "."))
    if len(found) == 1:
        yield found[0]


def accepts(function: Any, use: dict[str, Any]) -> bool:
    count, keywords = use["arguments"], dict.fromkeys(use["keywords"])
    if count is None and not keywords:
        return True
    if getattr(function, "__name__", "") == "time":  # neither of the two has a signature
        return isinstance(function, type) == bool(count or keywords)
    import inspect

    if function is inspect.Parameter or function is inspect.Signature:
        return True  # their defaults are the very mark for having none
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return True
    bind = signature.bind_partial if count is None else signature.bind
    try:
        bind(*[None] * (count or 0), **keywords)
    except TypeError:
        return False
    return True


def plays(value: Any, use: dict[str, Any]) -> bool:
    """Whether a value can do what one use asks of it."""
    role = use["role"]
    if isinstance(value, types.ModuleType):
        return role in ("handle", "argument", "value")
    if use["attributes"]:
        return True
    if role == "subscript":
        generic = hasattr(value, "__class_getitem__") or hasattr(type(value), "__getitem__")
        return generic or (isinstance(value, type) and bool(use["unevaluated"]))
    if role == "type":
        # Before Python 3.13, `threading.Lock` is a function, yet it is written as a type.
        return not isinstance(value, types.BuiltinFunctionType) or value.__name__ == "allocate_lock"
    if role not in ("call", "await", "decorator"):
        return True
    if not callable(value):
        return False
    if typing.get_origin(value) and type(value).__module__ == "typing":
        return False  # `Counter()` means the class, not its alias for annotations
    if getattr(value, "__name__", "") == "sleep":
        return bool((role == "await") != isinstance(value, types.BuiltinFunctionType))
    return accepts(value, use)


def follow(value: Any, use: dict[str, Any], standard: bool) -> tuple[Any, str]:
    """The end of a use's attributes, and the deepest submodule that it needs imported."""
    needed = path = ""
    for depth, name in enumerate(use["attributes"]):
        holder = value
        is_module = isinstance(holder, types.ModuleType)
        if depth and not is_module:
            return _UNFOLLOWED, needed
        loaded = is_module and name in vars(holder)
        value = member(holder, name)
        if value is _MISSING:
            break
        if is_module and getattr(value, "__name__", "") == f"{holder.__name__}.{name}":
            path += f".{name}"
            if standard or not loaded or value.__name__ in _asked_for:
                needed = path
        elif isinstance(value, types.MethodDescriptorType) and name in ("date", "time"):
            return _MISSING, needed  # `datetime.date` means the module's class, not this method
    return value, needed


def describe(value: Any, question: dict[str, Any]) -> dict[str, Any]:
    needed, missing = set(), set()
    for use in question["uses"]:
        end, submodule = follow(value, use, question["standard"])
        if end is _MISSING and not use["guarded"]:
            missing.add(".".join(use["attributes"]))
        elif end is not _MISSING and end is not _UNFOLLOWED and not plays(end, use):
            return {"state": "unfit"}
        needed.add(submodule)
    _kept.append(typing.get_origin(value) or value)
    is_module = isinstance(value, types.ModuleType)
    routine = isinstance(value, (types.FunctionType, types.BuiltinFunctionType, types.MethodType))
    return {
        "state": "found",
        "identity": id(_kept[-1]),
        "kind": "module"
        if is_module
        else "callable"
        if routine or isinstance(value, type)
        else "value",
        "needs": sorted(needed),
        "missing": sorted(missing),
    }


def is_dormant(value: object) -> bool:
    """Whether it works only inside a running program, like Django's `settings` or Flask's `g`."""
    try:
        hasattr(value, "no_such_attribute")
    except Exception:
        return True
    return type(value).__name__ == "LazySettings"  # even when set up, it lacks the project's


def answer(question: dict[str, Any]) -> dict[str, Any]:
    module, name, guess = question["module"], question["name"], question["guess"]
    if stem_of(module) is None:
        return {"state": "absent"}
    searched = chain(homes(module, name), holders(module, name, question["uses"]))
    for home in searched if question["search"] else [module]:
        if guess and not may_offer(home, name):
            continue
        holder = load(home)
        if holder is _MISSING:
            return {"state": "absent"}
        value = member(holder, name) if name else holder
        if value is not _MISSING and is_dormant(value):
            return {"state": "found", "identity": id(value), "module": home}
        if value is not _MISSING and not (guess and not is_offered(holder, name, value)):
            found = describe(value, question)
            if found["state"] == "found" or not question["search"]:
                return {**found, "module": home}
    return {"state": "unnamed"}


def answer_safely(question: dict[str, Any]) -> dict[str, Any]:
    try:
        return answer(question)
    except Exception:  # proxies and lazy objects raise whatever they like when they are looked at
        return {"state": "absent"}


if __name__ == "__main__":
    questions, out = json.load(sys.stdin), sys.stdout
    # Whole modules go first, to see which submodules they load unasked.
    order = sorted(range(len(questions)), key=lambda at: bool(questions[at]["name"]))
    answers = {at: answer_safely(questions[at]) for at in order}
    print("\n" + json.dumps([answers[at] for at in sorted(answers)]), file=out, flush=True)
    os._exit(0)  # without waiting for threads or exit handlers that an import left behind
