from detour.text import Catalog

MESSAGES: Catalog = {
    "passes_now": "The errors above are from before the fix. The command now passes.",
    "push_held": (
        "Nothing was pushed: the check passed only with Detour's fix to {files}, and that is not "
        "committed. Commit it and push, or push again to go without it."
    ),
    "broke": (
        "Detour itself failed after the command had run ({error}). `detour doctor` may say why; "
        "DETOUR_OFF=1 leaves Detour out."
    ),
    "broken": (
        "`{shell}` has Detour's functions, but they cannot start Detour, so commands run bare. "
        "Install them again."
    ),
    "cannot_write": (
        "Could not write {file}: {error}. Make its folder writable, or set XDG_DATA_HOME."
    ),
    "changed": "{detour} changed {files}: {summary} (`detour undo` puts it back).",
    "hangs": (
        "`{shell}` had not started after {seconds} s. Look for a start-up file that waits for "
        "something."
    ),
    "in_effect": "{shell}: the functions are in effect, from {file}.",
    "next_person": (
        "only a person can say that no git is at work here. They can run `detour fix {notice}` at"
        " a terminal, which asks first."
    ),
    "next_rerun": "Detour did not repeat the command. Run it again.",
    "not_loaded": (
        "`{shell}` starts without Detour's functions. Install them again, and see that its "
        "start-up files reach Detour's line, with no `return` or `exec` before it."
    ),
    "outdated": (
        "`{shell}` loads functions that were made by another Detour, or from another config. "
        "Install them again."
    ),
    "read_only": (
        "{file} is read-only, so nothing was written. Make it writable, or make this change by "
        "hand."
    ),
    "rest_asks": "Any other fix waits for a yes, as env-fix does before it installs.",
    "rest_yes": (
        "So does every other fix that is not destructive, since your config says `yes = true`."
    ),
    "start": "It takes effect in each new {shell}; `detour doctor` checks that.",
    "still_loaded": (
        "A shell that is already open keeps the functions until it ends, or until `export "
        "DETOUR_OFF=1`."
    ),
    "switched_off": "`{shell}` has DETOUR_OFF set, so commands run bare. Unset it.",
    "unknown": (
        "SHELL is `{shell}`, and Detour has functions for bash, zsh and fish. Name one: "
        "`SHELL=bash detour install shell`."
    ),
    "what_changes": (
        "When a check, build, install or git command fails, Detour will then act without asking: "
        "it edits your source files to fix imports, lint, formatting and type annotations, "
        "stages what a commit hook rewrote, and runs the command again. These detours need no "
        "yes: {detours}. {rest} Each change is named, and `detour undo` puts it back. "
        "DETOUR_OFF=1 switches it off; {file} holds your choices."
    ),
    "next_command": "`{command}`.",
}
