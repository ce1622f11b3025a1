from detour.text import Catalog

MESSAGES: Catalog = {
    "applied": "Fixed. Run the command again to be sure; `detour undo` puts it back.{details}",
    "being_fixed": (
        "Notice {notice} is being fixed right now. `detour status` shows whether it closes."
    ),
    "no_notices": "There is no notice to fix. To fix from a log, use `detour fix --from FILE`.",
    "no_such_notice": (
        "No single open notice fits `{notice}`; it may be fixed already. `detour status` lists "
        "them."
    ),
    "notice_changed": "Notice {notice} is now about another failure. Look at it again first.",
    "notice_or_file": "Give a notice or --from, not both.",
    "too_large": "The input is over {limit} MiB. Pass only the part that failed.",
    "unreadable": "Could not read {file}: {error}. Check the path.",
}
