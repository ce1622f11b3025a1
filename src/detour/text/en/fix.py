from detour.text import Catalog

MESSAGES: Catalog = {
    "applied": "Fixed. Run the command again to be sure; `detour undo` puts it back.{details}",
    "applied_in_part": (
        "Applied; `detour undo` puts it back. Run the command again, which may still fail: no fix "
        "was aimed at {left}{details}"
    ),
    "not_aimed_at": "No fix was aimed at {left}",
    "being_fixed": (
        "Notice {notice} is being fixed right now. `detour status` shows whether it closes."
    ),
    "commit_gone": (
        "Commit {commit}, where the command failed, is not in this repository any more. `git "
        "reflog` lists those that are."
    ),
    "commit_is_safe": (
        "Commit {commit}, where the command failed, is already on {branch}, so it needs no "
        "rescue. Run the command again from a branch."
    ),
    "conflict_over": (
        "Git has moved on from the conflict in this notice; `git status` shows where it stands. "
        "`detour status --dismiss {notice}` closes the notice."
    ),
    "folder_gone": (
        "The command failed in {folder}, which is gone. Bring it back, or close the notice with "
        "`detour status --dismiss {notice}`."
    ),
    "head_moved": (
        "HEAD has moved since the command failed, and the notice does not say where it was. Go "
        "back there (`git reflog` lists the moves), then `{command}`."
    ),
    "lock_gone": "The lock has gone by itself.",
    "run_again": "Run the command again: `{command}`",
    "twin_closed": "`{command}` had failed for the same reason, so its notice is closed too.",
    "no_notices": "There is no notice to fix. To fix from a log, use `detour fix --from FILE`.",
    "no_such_notice": (
        "No single open notice fits `{notice}`; it may be fixed already. `detour status` lists "
        "them."
    ),
    "notice_changed": "Notice {notice} is now about another failure. Look at it again first.",
    "notice_or_file": "Give a notice or --from, not both.",
    "other_checkout": (
        "The command failed on {then}, and something else is checked out. Go back with `{back}`, "
        "then `detour fix {notice}`."
    ),
    "other_conflict": (
        "The conflict that git stands at is not the one in this notice. For the present one, run "
        "`{command}`. `detour status --dismiss {notice}` closes the notice."
    ),
    "other_plan": "The fix is no longer the one that was shown, so nothing was changed.",
    "other_python": (
        "The command failed in {python}, which is gone or is not what it would start now. In the "
        "environment that you want, run `{command}`."
    ),
    "rescue_left_behind": "create {branch} at {commit}, which HEAD has left",
    "rescued_aside": "{branch} is only on this machine. To work on it, run `git switch {branch}`.",
    "too_large": "The input is over {limit} MiB. Pass only the part that failed.",
    "unreadable": "Could not read {file}: {error}. Check the path.",
    "which_python": (
        "The notice does not say which of {pythons} failed. In the environment that you want, run"
        " `{command}`."
    ),
    "installed_since": "{names} can be imported now.",
    "changed_since": (
        "{files} changed after the command failed, and Detour has nothing to fix there now."
    ),
    "outdated": "{why} The notice is out of date, and now closed. Run the command again: {command}",
}
