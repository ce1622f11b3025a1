from detour.text import Catalog

MESSAGES: Catalog = {
    "summary": ("fix what {tools} reports in {file}", "fix what {tools} reports in {count} files"),
    "summary_doubt": "{summary}, and remove unused imports that may be there for their side "
    "effects: {imports}",
    "doubt": "`{statement}` in {file}",
    "none_safe": (
        "The lint problem has no safe automatic fix. Fix it by hand.",
        "None of the {count} lint problems has a safe automatic fix. Fix them by hand.",
    ),
    "no_fixer": "{tool} fixes nothing itself, and the project has no tool that fixes these "
    "problems safely. Fix them by hand.",
    "missing": "{tool} is not installed in the project's environment, so its fixes cannot be "
    "applied. Install it there, or run its fix option yourself.",
    "failed": "{tool} could not work out a fix (exit {code}): {output}",
    "unplaced": "{path} is not exactly one file of this project, so it was left alone.",
    "unfit": "{file} is over {limit} MB or is not UTF-8, so it was left alone. Fix it by hand.",
    "kept_used": "Kept `{name}` in {file}: {user} reaches it through that module. List it in "
    "`__all__`, or import it there directly.",
    "kept_export": "Kept `{name}` in {file}: it looks like a re-export. List it in `__all__`, or "
    "remove it yourself.",
    "kept_entry_point": "Kept `{name}` in {file}: a server or a script starts from it. List it in "
    "`__all__`.",
    "kept_in_text": "Kept `{name}` in {file}: a doctest, a type comment or an evaluated string "
    "uses it. Import it there, or remove it yourself.",
    "kept_fixture": "Kept `{name}` in {file}: pytest finds it there by name. Move it to "
    "conftest.py, or list it in `__all__`.",
    "kept_misspelt": "Kept `{name}` in {file}: the undefined `{slip}` may be a typo for it.",
    "summary_order": "{summary}, and move imports whose order may matter: {moves}",
    "doubt_order": "{file} ({why})",
    "kept_order": "Kept the order of the imports in {file}: {why}. Tell the sorter to skip them, "
    "or make them work in any order.",
    "order_set_up": "loading `{a}` may change how `{b}` loads",
    "order_name": "`{a}` and `{b}` may set the same name",
    "order_code": "`{statement}` would run before the code that is above it",
    "order_cycle": "in the sorted order, a circular import would fail",
    "order_circular": "`{a}` or `{b}` is part of a circular import",
    "own_run": "Left a fix out of {file}: with it, `{command}` would report {problem}.",
    "own_style": "Left {file} alone: `{command}` accepts it as it is, and would not afterwards.",
    "saved": "{file} was saved while its fix was being worked out, so it was left alone.",
    "still_failing": "{tool} still reports the same problems",
}
