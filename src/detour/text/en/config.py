from detour.text import Catalog

MESSAGES: Catalog = {
    "absent": (
        "There is no {name} here. Write one with `detour init`, or run one command with `detour "
        "run -- COMMAND`."
    ),
    "at_key": "{file}: `{key}` {problem}",
    "bad_regex": "is not a valid pattern ({error}). Use `match` for literal text.",
    "missing": "is missing. Add it.",
    "never_locks": (
        "{file}: standing consent never covers removing a lock. Take {names} out of `allow`."
    ),
    "not_toml": "{file} is not valid TOML: {error}. Correct that line.",
    "revoked": "{file} is no longer trusted.",
    "too_dotted": "{file}: line {line} has more than {most} dots. Split it.",
    "too_large": "{file} must be an ordinary file of at most {limit} MiB.",
    "trusted": (
        "Trusted {file} in all of this repository's worktrees, until more than its steps "
        "changes.{grants}"
    ),
    "twice": "uses the name `{name}` a second time. Rename one.",
    "unknown_key": "is not a known key. The nearest is `{nearest}`, of {known}.",
    "unreadable": "Could not read {file}: {error}.",
    "untrusted": (
        "Skipping {sections} in {file}, which is not trusted. Read it, then run `detour trust`."
    ),
    "user_ignored": "{problem} Until then, none of that file counts.",
    "wants_attempts": "must be a whole number from 0 to {most}.",
    "wants_choice": 'cannot be "{value}". The nearest value is "{nearest}".',
    "wants_command": "must be a shell line, or a list of arguments.",
    "wants_flag": "must be true or false, without quotes.",
    "wants_globs": 'must be a list of patterns inside the project, such as ["gen/**"].',
    "wants_names": 'must be a list of names in quotes, such as ["one", "two"].',
    "wants_program": (
        "cannot hold `{name}`. Give a program's name alone, with no folder or argument, and not "
        "one of the shell's own commands."
    ),
    "wants_seconds": "must be a positive number of seconds, without quotes.",
    "wants_signature": "or `regex` must be given, but not both.",
    "wants_steps": "must hold at least one step. Begin each with [[{name}]].",
    "wants_table": "must be a table of keys.",
    "wants_text": "must be text in quotes, and not empty.",
}
