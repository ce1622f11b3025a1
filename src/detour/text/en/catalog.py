from detour.text import Catalog

MESSAGES: Catalog = {
    "conflict-fix": (
        "Resolves conflicts by rules that keep both sides' work, then continues the operation."
    ),
    "dep-fix": "Installs a declared dependency, or declares and installs a well-known one.",
    "env-fix": "Uses the project's own environment, tool or directory, and sets it up if need be.",
    "env-sync": (
        "Replaces installed versions with the locked or pinned ones, and keeps extra packages."
    ),
    "fixture-fix": (
        "Brings a pytest fixture into scope, corrects its spelling, or installs its plug-in."
    ),
    "gc-retry": "Tries again without git's automatic housekeeping, and never commits twice.",
    "gh-credentials": "Tries once more with gh as git's credential helper.",
    "import-fix": "Adds a missing import, if exactly one fits.",
    "lint-fix": (
        "Applies the safe fixes of the project's own linter or formatter to the reported files."
    ),
    "lock-removal": "Waits for a git lock, then removes it if no process can own it.",
    "migration-fix": (
        "Writes a migration that only adds, or merges two heads. It never applies one."
    ),
    "network-retry": "Tries a read from a git remote again after a pause.",
    "prune-remote": "Drops the stale tracking refs that block a fetch.",
    "relock": "Updates an outdated lock file with its own tool, and keeps its other versions.",
    "rescue-branch": "Puts a detached HEAD on a new local branch.",
    "restage": (
        "Stages again the files that a commit hook rewrote, and commits once. With no commit, it "
        "runs the hooks again."
    ),
    "set-up": (
        "Checks out a submodule, builds a workspace package, restores an execute bit, or runs "
        "on this worktree's own source."
    ),
    "set-upstream": "Pushes a branch to its own name, and tracks it.",
    "stash-and-retry": "Sets uncommitted changes aside, repeats the command, and puts them back.",
    "type-fix": "Adds the annotations that the code gives evidence for and the checker accepts.",
    "upstream-sync": (
        "Fetches, rebases on the upstream, and returns to the step. It never force-pushes."
    ),
    "draft": (
        "[detours.{name}]\n"
        "match = {match}\n"
        'fix = "false"  # replace with the command that repairs it\n'
        '# changes = ["gen/**"]  # the files that it writes\n'
        'safety = "manual"  # then make this "confirm" or "auto", and run `detour trust`'
    ),
    "next_draft": "Draft a detour for one with `detour catalog --draft FINGERPRINT`.",
    "no_phrase": (
        "The failures of `{name}` share no steady phrase. Write a `regex` by hand, and try it "
        "with `detour catalog --test`."
    ),
    "no_such_detour": "There is no detour `{name}`. `detour catalog` lists them.",
    "no_such_group": (
        "No single group of failures fits `{name}`. `detour catalog --recurring` lists them."
    ),
    "none_recur": "No unknown failure has been recorded twice here.",
    "trial": (
        "{name} matches {count} recorded failure, and misses {missed} like it.",
        "{name} matches {count} recorded failures, and misses {missed} like them.",
    ),
    "untrusted": "(Skipped until `detour trust`.)",
    "fetch-retry": "Repeats a fetch or a pull that clashed with another git's fetch.",
}
