"""What is derived no longer matches its source."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "relock": "have {tool} bring {lock} up to date, and keep its other versions",
    "would_move": ("Updating {lock} would also move {changes}. If you want that, run `{command}`."),
    "in_step": "`{command}` leaves {lock} as it is. Compare the failed command's options.",
    "not_aside": "{lock} can only be updated in place. Run `{command}`.",
    "tool_missing": "Updating {lock} takes {tool}, which is not on PATH.",
    "lock_elsewhere": "That {lock} is outside this project, at {path}. Update it there.",
    "which_lock": "The project has {count} files named {lock}. Run this beside the stale one.",
    "old_format": "Detour cannot read this format of {lock}. Run `{tool} install`.",
    "would_add": (
        "`go mod tidy` would fetch {names}, which go.mod does not name. Check the import, then "
        "run it."
    ),
    "vendor_edited": (
        "Vendoring again would replace uncommitted work in vendor: {files}. Commit or move it "
        "first."
    ),
}
