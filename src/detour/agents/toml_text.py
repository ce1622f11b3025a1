"""Add, change or remove sub-tables of a TOML document, keeping the text of everything else.

Whole sections are added and removed as text, because tomlkit takes the comments above the next
section away with a table, and puts a new one in the middle of dotted keys.
"""

import contextlib
import copy
import tomllib
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit

Data = Mapping[str, Any]


def respell(text: str, new: Data) -> str | None:
    """The text of `new`, or None if no way of writing it reads back as `new`."""
    is_windows = 0 < text.count("\r\n") == text.count("\n")  # mixed endings stay as they are
    plain = text.replace("\r\n", "\n") if is_windows else text
    old = tomllib.loads(plain)
    for spell in (_by_section, _by_key):
        with contextlib.suppress(ValueError):
            if tomllib.loads(changed := spell(plain, old, new)) == new:
                return changed.replace("\n", "\r\n") if is_windows else changed
    return None


def _by_section(text: str, old: Data, new: Data) -> str:
    for table, name in _only_in(old, new):
        text = _without_section(text, f"[{table}.{name}")
    left, added = tomllib.loads(text), _only_in(new, old)
    rest = {key: copy.copy(value) for key, value in new.items() if key in left}
    for table, name in added:
        rest.get(table, {}).pop(name, None)
    text = text if left == rest else _by_key(text, left, rest)
    for table, name in added:
        section = tomlkit.dumps({table: {name: new[table][name]}})
        text += "\n" * bool(text) + (section if text[-1:] in "\n" else f"\n{section.rstrip()}")
    return text


def _only_in(one: Data, other: Data) -> list[tuple[str, str]]:
    tables = (table for table, value in one.items() if isinstance(value, dict))
    return [
        (table, name) for table in tables for name in one[table] if name not in other.get(table, ())
    ]


def _without_section(text: str, header: str) -> str:
    kept: list[str] = []
    is_inside = False
    for line in text.split("\n"):
        if line.startswith("["):
            is_inside = line.startswith((f"{header}]", f"{header}."))
            if is_inside and kept[-1:] == [""]:
                kept.pop()
        if not is_inside or not line.strip() or line.startswith("#"):
            kept.append(line)
    return "\n".join(kept)


def _by_key(text: str, old: Data, new: Data) -> str:
    lacking = "\n" * (text[-1:] not in "\n")
    document = tomlkit.parse(text + lacking)
    _update(document, old, new)
    return tomlkit.dumps(document).removesuffix(lacking)


def _update(table: MutableMapping[str, Any], old: Data, new: Data) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif value != old.get(key):
            table[key] = value
