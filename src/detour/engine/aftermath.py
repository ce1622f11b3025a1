"""What the watcher does once Detour has been killed: end its children, write the note, tell."""

import contextlib
import os
import sys
from itertools import takewhile
from pathlib import Path

import psutil

from detour.engine.crashes import current_unit, describe, likely_cause, moment_of, run_notifier
from detour.engine.project_config import config_for
from detour.git.calls import git_dir
from detour.git.index import free_abandoned_lock
from detour.host import descendants
from detour.store.checkpoint import Checkpoint
from detour.store.history import StoredRun
from detour.text import store


def survivors(run: StoredRun) -> list[psutil.Process]:
    """Processes of the unit that was under way. What a finished step left running is its own."""
    last = run.last("unit-start", "unit-end")
    if last.event == "unit-end" and last.status != "cancelled":
        return []
    if not (mark := run.last("unit-start").mark):
        return []
    found = descendants.family(mark=mark)
    for command in takewhile(lambda event: event.event != "unit-start", reversed(run.events)):
        pid = command.pid if command.event == "command-start" else None
        if pid and descendants.is_same_session(pid, mark, moment_of(command) or 0):
            found += descendants.family(pid)
    return list(dict.fromkeys(found))


def main(folder: str, root: str) -> None:
    run = StoredRun(folder)
    if run.last("run-start", "run-resume", "run-end").event in ("", "run-end"):
        return
    # Only now, a moment after the death, is the step's PID certain to be still the step's.
    if pid := run.last("command-start", "command-end").pid:
        descendants.end(lambda: descendants.family(pid))
    descendants.end(lambda: survivors(run))
    with contextlib.suppress(Exception):
        free_abandoned_lock(git_dir(Path(root)))
    for checkpoint in Checkpoint.of_run(folder, Path(root)):
        with contextlib.suppress(Exception):
            checkpoint.seal()
    current = current_unit(run)
    unit = {"unit_type": current.unit_type, "unit_id": current.unit_id}
    cause = likely_cause(run)
    run.write("crash-note", **unit, summary=str(cause), cause=store(cause))
    text = str(describe(StoredRun(folder), root).message)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # lets go of the lock that readers wait for
    with contextlib.suppress(OSError):
        os.write(2, f"\ndetour: {text}\n".encode(errors="replace"))
    cwd = run.last("run-start", "run-resume").cwd or root
    run_notifier(config_for(cwd, root, lambda _: None).notify, root, run.id, unit, text)


if __name__ == "__main__":
    main(*sys.argv[1:])
