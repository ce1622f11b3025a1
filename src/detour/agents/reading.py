"""Whether a command failed, and how."""

import os

from detour.agents.events import Ran
from detour.agents.tree import is_on_a_branch
from detour.core.model import Diagnosis, Failure
from detour.core.shell import directory_of
from detour.diagnose import diagnose
from detour.diagnose.status import is_answer
from detour.store.state import find_root

_STOPPED = (130, 143)  # by Ctrl-C or a time limit: the output says nothing certain


def read_failure(event: Ran) -> tuple[Failure, Diagnosis] | None:
    failure = Failure(event.output, event.command, event.exit_code)
    if is_answer(failure):
        return None
    if event.exit_code in _STOPPED:
        return failure, Diagnosis()
    if "git" in event.command or "fatal: " in event.output:
        failure = failure._replace(facts=_facts(event))
    diagnosis = diagnose(failure)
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


def _facts(event: Ran) -> frozenset[str]:
    """Gathering starts programs, so it is left out where no fact could hold."""
    folder = workplace(event)
    if is_on_a_branch(find_root(folder)) and not any(w in event.output for w in ("403", "denied")):
        return frozenset()
    from pathlib import Path

    from detour.git.facts import gather

    return gather(Path(folder), event.output)
