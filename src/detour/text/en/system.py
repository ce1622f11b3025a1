from detour.text import Catalog

MESSAGES: Catalog = {
    "ambiguous_run": "Several runs fit `{run}`. Give more of the id; `detour log` lists them.",
    "busy": "Another Detour process is working here. Try again when `detour status` shows none.",
    "cannot_reverse": "Could not put back {what}: {error}. The saved copies are in {folder}.",
    "cannot_save": (
        "{path} is not an ordinary file of at most {limit} MiB, so it cannot be checkpointed. "
        "Change it by hand."
    ),
    "cannot_write": "Could not write {path}: {error}. Fix that and try again.",
    "changed_meanwhile": (
        "{path} changed while Detour was working, so it was left alone. Try again."
    ),
    "command_failed": "`{command}` exited with {code}. {output}",
    "damaged_copy": "The saved copy {path} is damaged, so it was not used.",
    "edited_since": (
        "{path} has been edited since Detour changed it, so it was left alone. `detour log` shows "
        "Detour's change."
    ),
    "foreign_state": (
        "{path} was not made by Detour on this machine, so it is not used. Remove it, or set "
        "DETOUR_STATE_DIR to a writable folder."
    ),
    "git_failed": "`git {command}` failed: {output}",
    "newer_run": "Run {run} was recorded by a newer Detour. Upgrade to read or undo it.",
    "no_directory": "{path} is not a directory, or is gone. Check the path.",
    "no_state": (
        "Nothing can be checkpointed in {path} ({error}), so nothing is changed. Set "
        "DETOUR_STATE_DIR to a writable folder."
    ),
    "reverted": (
        "{folder} keeps {files} as Detour found them before it put the old versions back, in case"
        " you edited them while the fix ran."
    ),
    "saved_twice": (
        "{path} holds a save of {file} that was made just as Detour wrote it. Compare the two, "
        "then delete it."
    ),
    "state_deleted": (
        "{path} was deleted during the run, as by `git clean -x`, so nothing was checkpointed or "
        "changed. Set DETOUR_STATE_DIR to a writable folder outside the worktree, and run again."
    ),
    "no_such_run": "There is no run `{run}` here. `detour log` lists the recent ones.",
    "outside": "{path} is outside the project, so it was left alone.",
    "read_only": "{path} is read-only, so it was left alone. Make it writable and try again.",
    "run_alive": "Run {run} is still running. Wait for it to end, or stop it first.",
    "unclaimed": (
        "These changed after Detour died, so they were left alone, and may hold half of a fix: "
        "{files}. Look them over; the copies from before the fix are in {folder}."
    ),
}
