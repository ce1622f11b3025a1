"""The repositories that the page may see. A request names one by its id, never by a path."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence

from detour.core.errors import DetourError
from detour.store.state import find_root, known_worktrees
from detour.text import say
from detour.web.wording import short_path


class Repositories:
    """Those given; with none given, every one that Detour has run in, now or later."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.given = [find_root(path) for path in paths]

    def by_id(self) -> dict[str, str]:
        roots = self.given or known_worktrees()
        in_order = sorted(roots, key=lambda root: (os.path.basename(root).casefold(), root))
        return {hashlib.sha256(os.fsencode(root)).hexdigest()[:12]: root for root in in_order}

    def root(self, repository_id: str) -> str:
        if root := self.by_id().get(repository_id):
            return root
        raise DetourError(say("page.no_such_repository"), "NO_SUCH_REPOSITORY")


def labels_of(roots: Sequence[str]) -> list[str]:
    """Each one's name, with as many of the folders above it as tell it from the others."""

    def ending(root: str, depth: int) -> str:
        return "/".join(root.split("/")[-depth:])

    labels, depth = dict.fromkeys(roots, ""), 0
    while unnamed := [root for root, label in labels.items() if not label]:
        depth += 1
        taken = Counter(ending(root, depth) for root in labels)
        labels |= {r: ending(r, depth) for r in unnamed if taken[ending(r, depth)] == 1}
    return [labels[root] for root in roots]


def is_gone(root: str) -> bool:
    """Also when only its `.git` went: a fix would then act on the repository around it."""
    try:
        return find_root(root) != root
    except DetourError:
        return True


def require_present(root: str) -> None:
    if is_gone(root):
        raise DetourError(say("page.repository_gone", path=short_path(root)), "NO_DIRECTORY")
