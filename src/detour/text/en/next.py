"""A failure's first sentence, and its next step."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "at": "{subjects}: {what}",
    "at_several": "{subjects} and {count} more: {what}",
    "not_in_module": "`{name}` cannot be imported from `{origin}`.",
    "fix": "`{command}` applies the known fix where it is safe, and `detour undo` puts it back.",
    "rebase": (
        "`{command}` does `git pull --rebase` where that loses nothing; a plain push then works. "
        "A forced push would destroy the remote's commits."
    ),
    "either": "{plain} Or {other}",
    "both": "{first}\n  {second}",
    "respelt": "The same line with `{new}`: `{command}`",
    "write": "`{new}` works here in place of `{old}`.",
    "on_bsd": "BSD's nearest to `{old}` is `{new}`, which takes other arguments.",
    "reserved": "In zsh, `status` is read-only; any other name works.",
    "other_folder": "Another folder has it: `{command}`",
    "publish": "`{command}` pushes the branch under its own name.",
    "with_gh": "`{command}` tries gh's login once; `gh auth setup-git` makes that permanent.",
    "set_up_gh": (
        "gh is logged in to that host, and `{command}` lets git use that login from now on."
    ),
    "again": "Nothing is damaged, and `{command}` can simply run again.",
    "without_tags": "`{command}` keeps your tag. To take the remote's, `git tag -d` yours first.",
    "refetch": "It only mirrors the remote, so `{command}` drops it and fetches it anew.",
    "set_aside": "`{command}` sets them aside, runs the command and brings them back.",
    "unhide": (
        "`{command}` carries the edit over unless the two conflict, and hides it again either way."
    ),
    "prune": "`{command}` drops only the dead tracking refs that are in the way.",
    "resolve": (
        "`{command}` resolves them if rules can keep both sides' work in every file, and "
        "otherwise changes nothing."
    ),
    "unlock": "`{command}` at a terminal asks, then removes the lock if no process can own it.",
}
