"""In `check && git push`, a repaired check must not let the committed fault leave.

Each function sees only its own command. So the check passes and marks its run, and the next push
from the same shell is held, once. A plain push with no mark to look at imports nothing more.
"""

import contextlib
import os

from detour.store.state import find_root, names_in, state_folders
from detour.text import Message, say

_RECENT_FIXES = 10


def mark(cwd: str, run_id: str, shell: int) -> None:
    for state in state_folders(find_root(cwd)):
        with contextlib.suppress(OSError), open(_mark(f"{state}/runs/{run_id}", shell), "w"):
            pass


def reason(argv: list[str], cwd: str, shell: int) -> Message | None:
    if argv[1] != "push":  # `git -C app push`, or `git stash push`
        from detour.core.model import command_line
        from detour.core.shell import Command, directory_of

        if Command(tuple(argv)).git_verb != "push":
            return None
        cwd = os.path.realpath(os.path.join(cwd, directory_of(command_line(argv))))
    root, marked = find_root(cwd), []
    for state in state_folders(root):
        for run_id in sorted(names_in(f"{state}/fixed"))[-_RECENT_FIXES:]:
            with contextlib.suppress(OSError):
                os.unlink(_mark(f"{state}/runs/{run_id}", shell))
                marked.append(f"{state}/runs/{run_id}")
    if not marked:
        return None
    from detour.engine.commit_gate import unpushed_faults

    files = unpushed_faults(root, marked)
    return say("shell.push_held", files=files) if files else None


def _mark(run_folder: str, shell: int) -> str:
    return f"{run_folder}/holds-push-{shell}"
