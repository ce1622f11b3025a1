from detour.text import Catalog

MESSAGES: Catalog = {
    "not_exported": (
        "`{name}` is defined in {file}, but {home} does not export it. If it is meant to be "
        "public, add `{line}` there."
    ),
    "too_large": "{file} is over {limit} MB, so Detour does not edit it. Fix it by hand.",
    "unparsable": "{file} cannot be read as Python ({error}). Fix that first.",
    "unencodable": "{file} cannot be edited exactly in {encoding}. Save it as UTF-8 and try again.",
    "add": "add {statements} to {file}",
    "follow": "follow a moved module with `{statement}` in {file}",
    "add_more": (
        "{first}, and fix the imports of {count} more file",
        "{first}, and fix the imports of {count} more files",
    ),
    "misspelt": "{file}:{line}: `{name}` looks like a typo for `{meant}`. Correct it, or add the "
    "import if you meant `{name}`.",
    "tie": "{file}:{line}: `{name}` could be any of {options}. Add the one that you mean.",
    "cycle": "{file}:{line}: `{name}` needs `{statement}`, which would be a circular import. "
    "Import it inside the function, or move it to a module that both can import.",
    "lacks": "{file}:{line}: `{statement}` would define `{name}`, but that has no `{missing}`. "
    "Check the attribute, then add the import.",
    "not_installed": "{file}:{line}: `{name}` probably needs `{statement}`, which does not load in "
    "this environment. Install the package, then run again.",
    "uninstalled_rival": "{file}:{line}: `{name}` could be `{other}`, or `{statement}` from a "
    "package that is not installed. Install it and run again, or add the one that you mean.",
    "module_or_variable": "{file}:{line}: `{name}` may be a variable that was never set. Set it, "
    "or add `{statement}` if you mean the module.",
    "unknown": "{file}:{line}: nothing in the project, the standard library or its packages fits "
    "`{name}` as it is used. Define it, or add its import (`import ... as {name}`, if it is an "
    "alias).",
    "unplaced": "`{name}` is undefined, but not in a file of this project that Detour can find. "
    "See the log for where it is used.",
    "notebook": "`{name}` is undefined in {file}. Detour does not edit notebooks: add the import.",
    "typing_only": "{file} imports `{name}` only under TYPE_CHECKING, yet needs it as it runs. "
    "Move the import out of that block, or quote the annotation.",
    "conditional": "{file} imports `{name}` only under `try` or `if`, and that import failed or "
    "did not run. Install its package, or handle its absence.",
    "too_late": "{file} does define `{name}`, but not before it is used or not in that scope. "
    "Move the definition; no import is missing.",
    "not_used": "{file} has no plain use of `{name}`. If the file has changed, run the command "
    "again; otherwise look in its doctests and evaluated strings.",
    "not_in_package": "The installed `{origin}` has no `{name}`. Check the spelling, and which "
    "version of the package the project needs.",
    "circular": "`{origin}` does define `{name}`, so it is probably asked for it while still "
    "loading. Break the circular import, for example by importing inside a function.",
    "renamed": (
        "`{origin}` has no `{name}`. The nearest that it has: {meant}. Check which one you mean."
    ),
    "moved_twice": "`{origin}` has no `{name}`; each of {files} has one. Import the one you mean.",
    "moved_cycle": "`{name}` has moved, but `{statement}` in {file} would be a circular import. "
    "Import it inside the function that uses it.",
    "gone": "`{origin}` has no `{name}`, and no other module of the project offers it. Define it, "
    "or remove the import.",
    "still_undefined": "`{name}` is still undefined in {file}",
    "does_not_load": "`{statement}` fails in the project's environment",
    "was_renamed": "{file} has renamed `{name}` to `{new}`. Use the new name.",
    "was_removed": (
        "{file} no longer defines `{name}`. New or similar there: {options}. Check which, if any,"
        " replaces it."
    ),
}
