from detour.text import Catalog

MESSAGES: Catalog = {
    "incomplete": (
        "`detour undo {run}` tries this run again; a plain `detour undo` goes on to earlier runs "
        "if it is still blocked."
    ),
    "left": "Still changed: {files}.",
    "nothing": "There is nothing to undo here. `detour log` lists the recent runs.",
    "nothing_in_run": "Run {run} changed nothing, or has been undone already.",
    "nothing_in_session": (
        "Session {session} has nothing to undo. Name a run from `detour log` to undo another's."
    ),
    "patch_is_earlier": (
        "The last run changed nothing. `detour log --patch {run}` prints the newest that did."
    ),
    "removed": "Removed {files}, which that run had made.",
    "restored": "Restored {files}.",
    "undone": "Undid {detours} (run {run}).",
}
