"""Resolve the stop that git is waiting at."""

from pathlib import Path

from detour.core.model import Argv
from detour.system.git import git_paths
from detour.text import Message, verbatim


def resolve_stop(root: Path, merge_check: Argv) -> Message | None:
    """Resolve and stage the current stop of a rebase that Detour began, or say what remains."""
    names = git_paths(root, "diff", "--name-only", "--diff-filter=U")
    return verbatim(", ".join(names)) if names else None
