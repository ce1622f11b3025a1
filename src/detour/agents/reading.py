"""Whether a command failed, and how."""

import os

from detour.agents.events import Ran
from detour.agents.tree import may_have_conflicts
from detour.core.model import Diagnosis, Failure
from detour.core.shell import directory_of
from detour.diagnose import diagnose
from detour.diagnose.status import is_answer
from detour.store.state import find_root

_REPOSITORY_KNOWS_MORE = (
    *("unknown", "merge-conflict", "local-changes-overwritten"),
    *("no-upstream-branch", "auth-failed"),
)
_STOPPED = (130, 143)  # by Ctrl-C or a time limit: the output says nothing certain


def read_failure(event: Ran) -> tuple[Failure, Diagnosis] | None:
    failure = Failure(event.output, event.command, event.exit_code)
    if is_answer(failure):
        return None
    if event.exit_code in _STOPPED:
        return failure, Diagnosis()
    diagnosis = diagnose(failure)
    if (event.has_failed or diagnosis.findings) and _may_lie_in_git(event, diagnosis):
        from pathlib import Path

        from detour.git.facts import diagnose_in

        failure, diagnosis = diagnose_in(Path(workplace(event)), failure)
    return (failure, diagnosis) if event.has_failed or diagnosis.findings else None


def workplace(event: Ran) -> str:
    """Where the command worked, after its own `cd` or `git -C`."""
    moved = _moved(event.directory, event.command)
    return moved if os.path.isdir(moved) else event.cwd


def notice_place(event: Ran, root: str) -> tuple[str, str]:
    """The worktree and the directory of a command's notice: the agent's, unless it left them."""
    folder = os.path.realpath(workplace(event))
    # A fix follows the command's `cd` once more, which must not lead on from there.
    leads_on = os.path.realpath(_moved(folder, event.command)) != folder
    if os.path.commonpath([folder, root]) == root or leads_on:
        return root, event.directory
    return find_root(folder), folder


def _moved(start: str, command: str) -> str:
    moved = os.path.join(start, os.path.expanduser(directory_of(command)))
    return moved if os.path.isdir(moved) else start


def _may_lie_in_git(event: Ran, diagnosis: Diagnosis) -> bool:
    """Asking the repository starts programs, so it is left out where that could add nothing."""
    mentions_git = "git" in event.command or "fatal: " in event.output
    is_open = mentions_git and diagnosis.kind in _REPOSITORY_KNOWS_MORE
    return is_open or may_have_conflicts(find_root(workplace(event)))
