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
    "kept_misspelt": "Kept `{name}` in {file}: the undefined `{slip}` may be a slip for it.",
    "still_failing": "{tool} still reports the same problems",
}
