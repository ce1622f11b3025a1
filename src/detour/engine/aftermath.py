"""What the watcher does once Detour has been killed: end its children, write the note, tell."""

import contextlib
import os
import sys
from pathlib import Path

import psutil

from detour.engine.crashes import current_unit, describe, likely_cause, run_notifier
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
    if last.get("event") == "unit-end" and last.get("status") != "cancelled":
        return []
    mark = run.last("unit-start").get("mark")
    return descendants.family(mark=mark) if isinstance(mark, str) else []


def main(folder: str, root: str) -> None:
    run = StoredRun(folder)
    if run.last("run-start", "run-resume", "run-end").get("event") in (None, "run-end"):
        return
    # Only now, a moment after the death, is the step's PID certain to be still the step's.
    command = run.last("command-start", "command-end")
    descendants.end(lambda: descendants.family(command["pid"]) if "pid" in command else [])
    descendants.end(lambda: survivors(run))
    with contextlib.suppress(Exception):
        free_abandoned_lock(git_dir(Path(root)))
    for checkpoint in Checkpoint.of_run(folder, Path(root)):
        with contextlib.suppress(Exception):
            checkpoint.seal()
    unit = {key: str(current_unit(run).get(key, "?")) for key in ("unit_type", "unit_id")}
    cause = likely_cause(run)
    run.write("crash-note", **unit, summary=str(cause), cause=store(cause))
    text = str(describe(StoredRun(folder), root).message)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # lets go of the lock that readers wait for
    with contextlib.suppress(OSError):
        os.write(2, f"\ndetour: {text}\n".encode(errors="replace"))
    cwd = str(run.last("run-start", "run-resume").get("cwd", root))
    run_notifier(config_for(cwd, root, lambda _: None).notify, root, run.id, unit, text)


if __name__ == "__main__":
    main(*sys.argv[1:])
