from detour.text import Catalog

MESSAGES: Catalog = {
    "already_ahead": (
        "Nothing was committed, as earlier commits are still unpushed; the edits are kept. Try "
        "again once `detour sync` works. {reason}"
    ),
    "backing_off": (
        "Using the local clone: a fetch failed less than {seconds} s ago. `detour sync` tries "
        "again now."
    ),
    "block_raised": "Nothing was committed, as the block raised; the edits are kept.",
    "branch_gone": (
        "{source} does not exist on the remote. Choose another upstream with `git branch -u`, "
        "or push the branch."
    ),
    "committed_locally": "Committed locally; the next successful sync pushes it. {reason}",
    "half_done": "An earlier sync was cut short, and its changes cannot be taken back yet.",
    "inside_write": "Using the local clone, in the middle of a write.",
    "message_and_paths": (
        "A write needs both a message and paths: `detour sync --message TEXT PATH…`."
    ),
    "nested": "This thread is already writing to the clone. End that block first.",
    "no_branch": "{path} is not on a branch of a git repository. Run `git switch BRANCH` there.",
    "no_message": "A write needs a commit message that is not empty.",
    "no_repository": "{path} is not in a git worktree. Make one with `git clone`.",
    "no_such_file": "{path} does not exist, or git ignores it. Check the path and `.gitignore`.",
    "no_upstream": (
        "{branch} has no upstream. Set one with `git push -u REMOTE HEAD` or `git branch -u "
        "REMOTE/BRANCH`."
    ),
    "not_committed": "Nothing was committed; the edits are kept. {reason}",
    "not_pushed": "The write is committed locally, but could not be pushed. {reason}",
    "outside": "{path} is outside the clone. Name a path inside it.",
    "overtaken": "Others pushed first {count} times in a row. Run `detour sync` to try again.",
    "push_refused": (
        "The push to {target} was refused. Fix the cause, then run `detour sync`. Git said: "
        "{output}"
    ),
    "pushes_elsewhere": (
        "This branch follows {source} but pushes to {remote}, and a write needs one remote for "
        "both. Choose its upstream there with `git branch -u`, or use `git push`."
    ),
    "pushed": "Committed, and pushed to {source}.",
    "remote_failed": (
        "Git could not use {remote}. Check it with `git ls-remote {remote}`. Git said: {output}"
    ),
    "serving_local": "Using the local clone. {reason}",
    "synced": "Up to date with {source}.",
    "synced_ahead": (
        "Up to date with {source}. 1 commit of your own awaits `git push`.",
        "Up to date with {source}. {count} commits of your own await `git push`.",
    ),
    "timeout": (
        "The remote {remote} did not answer in time ({seconds} s). Try again later, or run `git"
        " fetch`, which has no deadline."
    ),
    "unchanged": "There was no change to commit. {reason}",
    "unreachable": (
        "Git could not reach {remote}. Check the network, then try again. Git said: {output}"
    ),
}
