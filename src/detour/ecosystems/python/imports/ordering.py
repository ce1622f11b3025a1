"""The order of imports: isort's by default, or another common one if the file already keeps it."""

import re
from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import Any

from detour.ecosystems.python.imports.statements import Import

FUTURE, STANDARD, THIRD_PARTY, OWN, RELATIVE = range(5)

Order = Callable[[Import], tuple[Any, ...]]


def section(item: Import, own: Container[str]) -> int:
    top = item.module.partition(".")[0]
    if not top:
        return RELATIVE
    if item.is_standard:
        return FUTURE if top == "__future__" else STANDARD
    return OWN if top in own else THIRD_PARTY


def _natural(text: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def _by_type(item: Import) -> tuple[Any, ...]:
    """CONSTANTS, Classes, then the rest."""
    name = item.name
    rank = 0 if len(name) > 1 and name.isupper() else 1 if name[:1].isupper() else 2
    return rank, _natural(name.lower()), item.clause


def _module(item: Import) -> tuple[Any, ...]:
    return -item.level, _natural(item.module.lower())


_NAME_ORDERS: tuple[Order, ...] = (
    _by_type,
    lambda item: (_natural(item.name.lower()), item.clause),
    lambda item: (item.clause,),
)
_STATEMENT_ORDERS: tuple[Order, ...] = (
    lambda item: (bool(item.name), _module(item), _by_type(item)),
    lambda item: (bool(item.name), _module(item), item.clause.lower()),
    lambda item: (_module(item), bool(item.name), _by_type(item)),
    lambda item: (_module(item), bool(item.name), item.clause.lower()),
    lambda item: (not item.name, _module(item), _by_type(item)),
)


def _position(item: Import, others: Sequence[Import], orders: Sequence[Order]) -> int:
    order = min(orders, key=lambda key: sum(key(a) > key(b) for a, b in pairwise(others)))
    earlier = (at + 1 for at, other in enumerate(others) if order(other) <= order(item))
    return max(earlier, default=0)


def name_position(item: Import, others: Sequence[Import]) -> int:
    """Where a name goes among the names of one `from` statement."""
    return _position(item, others, _NAME_ORDERS)


def statement_position(item: Import, others: Sequence[Import]) -> int:
    """Where a statement goes in a section, given the first name of each that is there."""
    return _position(item, others, _STATEMENT_ORDERS)
