"""The notice page. Most keys are used by the scripts in `web/static`."""

from detour.text import Catalog

MESSAGES: Catalog = {
    # The command line and the server
    "bad_port": "{port} is not a port. Give a number from 0 to 65535.",
    "bad_request": "The server did not understand the request. Reload the page.",
    "being_fixed": "This notice is being fixed already.",
    "broke": "Detour met a bug of its own ({error}). Please report it.",
    "fixed": "Fixed in {name}: {what}.",
    "lock_unconfirmed": "First confirm that all git and editor processes are stopped.",
    "needs_extra": (
        "`detour ui` needs the `ui` extra. In a checkout of Detour, run `pip install '.[ui]'`."
    ),
    "no_port": "Cannot listen on port {port}: {error}. Choose another with --port.",
    "no_such_repository": "This page does not serve that repository. Reload the page.",
    "not_fixed": "Not fixed. {why}",
    "not_one_click": "This fix cannot be applied from the page. Use a terminal.",
    "not_undone": (
        "Not everything was undone. {why}",
        "Not everything was undone. The first of {count} problems: {why}",
    ),
    "repository_gone": "The repository is no longer at {path}. Put it back and try again.",
    "serving": "Open this address, and keep it to yourself. Ctrl-C stops the page.",
    "undone": "Undid {detours}.",
    "wrong_host": "The page answers only at 127.0.0.1 or localhost.",
    "wrong_origin": "A request from another site was refused.",
    "wrong_token": "This address is not valid. Open the one that `detour ui` printed last.",
    # The frame
    "all_repositories": "All repositories",
    "close": "Close",
    "copied": "Copied",
    "copy": "Copy",
    "copy_failed": "Could not copy. Select the command and copy it yourself.",
    "empty_body": (
        "Put Detour in front of a command. Its runs and failures appear here as they happen."
    ),
    "empty_title": "Nothing has run yet",
    "language": "Language",
    "language_name": "English",
    "live": "Live",
    "loading": "Loading…",
    "offline": "Not connected",
    "repositories": "Repositories",
    "retrying": "The page keeps trying.",
    "skip": "Skip to notices",
    "timed_out": "The server accepted the request but did not answer in time.",
    "unreachable": "The server could not be reached.",
    # Runs
    "all_runs": "Show earlier runs",
    "crash_cause": "Likely cause: {cause}.",
    "crash_half": "Half-applied fix: {detours}. Resuming rolls it back, as does Undo.",
    "crash_restart": "Detour cannot resume this run. Start it again yourself.",
    "crash_resume": "To resume it, run:",
    "crash_title": "Interrupted in `{unit}`",
    "diff": "Changes",
    "diff_cut": (
        "{count} more line is in `detour log {run}`.",
        "{count} more lines are in `detour log {run}`.",
    ),
    "gone": "Folder is gone",
    "last_output": "Last output",
    "log": "Log",
    "log_cut": "This is the end of the log. All of it is in `{path}`.",
    "log_empty": "No output.",
    "no_runs": "No runs yet.",
    "undo": (
        "Undo",
        "Undo all {count} fixes",
    ),
    # How a run, a step or a fix stands
    "state.FAILED": "Failed",
    "state.FIX_APPLIED": "Fix applied",
    "state.LIMIT_REACHED": "Limit reached",
    "state.NEEDS_CONFIRMATION": "Needs consent",
    "state.PASSED": "Passed",
    "state.REPAIRED": "Repaired",
    "state.applying": "Applying",
    "state.cancelled": "Stopped",
    "state.declined": "No safe fix",
    "state.interrupted": "Interrupted",
    "state.limit-reached": "Limit reached",
    "state.needs-confirmation": "Needs consent",
    "state.proposed": "Proposed",
    "state.refused": "Refused",
    "state.rolled-back": "Rolled back",
    "state.running": "Running",
    "state.stopped-short": "Partly done",
    "state.undone": "Undone",
    "state.unreadable": "From a newer Detour",
    "state.verified": "Verified",
    # Notices
    "already_closed": "That notice was already fixed or dismissed.",
    "cancel": "Cancel",
    "dismiss": "Dismiss",
    "dismiss_all": "Dismiss all",
    "dismiss_count": (
        "Dismiss {count} notice",
        "Dismiss {count} notices",
    ),
    "fix": "Fix it",
    "fixing": "Fixing…",
    "lock_agree": "I have stopped all git and editor processes",
    "lock_remove": "Remove the lock",
    "lock_start": "Remove the lock…",
    "lock_warning": (
        "Removing a lock that is in use can corrupt the repository. Stop all git and editor "
        "processes for it first. Detour still checks for an owner."
    ),
    "new_notices": (
        "New notice from {name}: {explanation}",
        "{count} new notices. The latest is from {name}: {explanation}",
    ),
    "notice_count": (
        "{count} notice",
        "{count} notices",
    ),
    "notices": "Notices",
    "original_error": "Original error",
    "repeats": "{count} times",
    "whole_error": "Show the whole error",
}
