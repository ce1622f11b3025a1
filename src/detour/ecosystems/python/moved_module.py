"""For `import-fix` and `dep-fix`: a module is not missing, but its file has moved."""

import os
from collections.abc import Sequence

from detour.core.model import Finding
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.moved import Moves, move
from detour.ecosystems.python.imports.renames import recent_moves
from detour.ecosystems.python.imports.sorting import keep_sorted
from detour.ecosystems.python.source import Source
from detour.fix.files import WriteFile
from detour.fix.proposal import Fix, Situation
from detour.text import say


def for_moved_module(situation: Situation, findings: Sequence[Finding]) -> Fix | None:
    worktree = situation.worktree
    paths = {each: situation.locate(each.path) for each in findings}
    if not (files := {each: situation.relative(path) for each, path in paths.items() if path}):
        return None
    # After a plain `mv`, git still lists the old name.
    present = [name for name in worktree.names if os.path.lexists(f"{worktree.root}/{name}")]
    modules = Modules(worktree, present)
    for moves in recent_moves(worktree, modules):
        if cured := [each for each, file in files.items() if _cures(moves, file, each)]:
            return _fix(situation, modules, moves, cured)
    return None


def _cures(moves: Moves, file: str, finding: Finding) -> bool:
    missing = finding.name.rpartition(".")[2]
    return any(missing in (*old.module.split("."), old.name) for old, _ in moves.get(file, ()))


def _fix(situation: Situation, modules: Modules, moves: Moves, cured: list[Finding]) -> Fix:
    actions = []
    for file, pairs in moves.items():
        before = after = Source.read(situation.root / file)
        for old, new in pairs:
            after = move(after, old, new, modules.own(file))
        after = keep_sorted(situation, before, after)
        actions.append(WriteFile(before.path, before.data, after.data))
    file, pairs = next(iter(moves.items()))
    summary = say("imports.follow", statement=str(pairs[0][1]), file=file)
    if len(moves) > 1:
        summary = say("imports.add_more", first=summary, count=len(moves) - 1)
    return Fix(summary, tuple(actions), tuple(cured), safety="auto")
