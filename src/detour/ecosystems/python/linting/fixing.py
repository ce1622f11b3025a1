"""Ruff's safe fixes for one file, less the removal of imports that something needs."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.placement import remove_import
from detour.ecosystems.python.imports.statements import Import, imports_of
from detour.ecosystems.python.linting.tools import ruff_fixed
from detour.ecosystems.python.linting.unused import dropped, may_have_effects, why_needed
from detour.ecosystems.python.source import Source, SourceError
from detour.fix.linters import Linter
from detour.text import Message

_KEEP_IMPORTS = "--unfixable=F401,F811"


class Fixed(NamedTuple):
    data: bytes
    kept: tuple[Message, ...] = ()  # why each needed import stays
    doubtful: tuple[Import, ...] = ()  # removed, though they may have had side effects


def fix_with_ruff(
    ruff: Linter, modules: Modules, path: Path, data: bytes, undefined: Collection[str]
) -> Fixed:
    if path.suffix != ".py":  # in a notebook or a stub, who needs an import cannot be told
        return Fixed(ruff_fixed(ruff, path, data, _KEEP_IMPORTS))
    file, fixed = modules.file_of(path), ruff_fixed(ruff, path, data)
    gone = {seen: why_needed(modules, file, seen.item, undefined) for seen in dropped(data, fixed)}
    if kept := tuple(filter(None, gone.values())):
        # Ruff removes all unused imports or none, so the others are removed here.
        unneeded = [seen.item for seen, reason in gone.items() if not reason]
        fixed = _without(path, ruff_fixed(ruff, path, data, _KEEP_IMPORTS), unneeded)
        fixed = ruff_fixed(ruff, path, fixed, _KEEP_IMPORTS)
    removed = dropped(data, fixed)
    doubtful = (seen.item for seen in removed if may_have_effects(modules, file, seen, fixed))
    return Fixed(fixed, kept, tuple(doubtful))


def _without(path: Path, data: bytes, items: list[Import]) -> bytes:
    for item in items:
        # It stays if it is all that its block holds, or if the file is too new to parse.
        with contextlib.suppress(SourceError):
            source = Source(path, data)
            if item in imports_of(source.tree, nested=True):
                data = remove_import(source, item).data
    return data
