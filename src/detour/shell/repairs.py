"""What a watched command changed, kept for the agent's hook: a pipe may have eaten the lines.

A record is `repairs/RUN_ID.json` in the worktree's state folder:

    {"run_id": "...", "time": 1.7e9, "cwd": "/abs", "command": "pytest -q", "exit_code": 0,
     "fixes": [{"detour": "import-fix", "changed": ["billing.py"]}],
     "lines": ["import-fix changed billing.py: ..."]}

`time` is when the command ended, and `exit_code` its final one. `fixes` are those that were kept,
with paths from the worktree's root. `lines` are what was printed about them, less `detour: `; a
hook that finds one in the command's output has nothing to add. They may quote names from that
output, while `fixes` does not. A command at a person's terminal leaves no record.
"""

import contextlib
import json
import os
import time

from detour.store.state import names_in, state_folder, state_folders

FOLDER = "repairs"
KEPT_SECONDS = 3600


def leave(root: str, run_id: str, **fields: object) -> None:
    folder = state_folder(root, FOLDER)
    for name in names_in(folder):
        with contextlib.suppress(OSError):
            if os.path.getmtime(f"{folder}/{name}") < time.time() - KEPT_SECONDS:
                os.unlink(f"{folder}/{name}")
    with open(f"{folder}/{run_id}.part", "w") as file:
        json.dump({"run_id": run_id, "time": time.time(), **fields}, file)
    os.replace(f"{folder}/{run_id}.part", f"{folder}/{run_id}.json")


def take(root: str) -> list[dict[str, object]]:
    """The recent records, oldest first. Each is given out once."""
    records = []
    for folder in (f"{state}/{FOLDER}" for state in state_folders(root)):
        for name in sorted(name for name in names_in(folder) if name.endswith(".json")):
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
                with open(f"{folder}/{name}", "rb") as file:
                    os.unlink(f"{folder}/{name}")
                    record = json.load(file)
                if record["time"] > time.time() - KEPT_SECONDS:
                    records.append(record)
    return records
