"""Check stored JSON where it is read, so that nothing later meets a field of the wrong type."""

import os
from types import UnionType
from typing import Any


def fits(value: object, shape: Any) -> bool:
    """A shape is a type, a test, `[item]`, `{field: shape}`, or a tuple of which one must fit.

    A field may be absent unless its name ends in `!`. Fields that the shape lacks are let be.
    """
    if isinstance(shape, type | UnionType):
        return isinstance(value, shape)
    if isinstance(shape, tuple):
        return any(fits(value, each) for each in shape)
    if isinstance(shape, list):
        return isinstance(value, list | tuple) and all(fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_has(value, *field) for field in shape.items())
    return value is None if shape is None else bool(shape(value))


def _has(record: dict[str, object], field: str, shape: object) -> bool:
    name = field.removesuffix("!")
    return fits(record[name], shape) if name in record else name == field


def os_text(value: object) -> bool:
    """Text that a path or an argument can hold."""
    try:
        return isinstance(value, str) and b"\0" not in os.fsencode(value)
    except UnicodeError:
        return False


def by_language(value: object) -> bool:
    """A stored message."""
    return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
