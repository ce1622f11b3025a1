"""Missing dependencies."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "install": "install {names} into {path}",
    "install_and_declare": "install {names} into {path} and declare {new} in {files}",
    "install_declared": "install what {file} declares, for {names}",
    "declare_and_install": "install and declare {names} in {files}",
    "look_inside": (
        "look for {module} in {names}, which are declared, and install the one that has it into "
        "{path}"
    ),
    "still_missing": "Still missing after the install: {names}.",
    "unknown_module": (
        "No declared or well-known package provides {module}, and Detour does not guess. Check the"
        " spelling, declare the package, or name it under [packages] in detour.toml."
    ),
    "unknown_option": (
        "No well-known pytest plug-in adds {option}. Check the spelling, or install its plug-in."
    ),
    "two_candidates": "More than one package provides {module}: {names}. Declare the one you mean.",
    "own_module": (
        "{module} is this project's own ({path}), so no package is fetched for it. Correct the"
        " import, or install the project."
    ),
    "standard_library": (
        "{module} belongs to the standard library, and this Python lacks it. Use a Python that has"
        " it, or add your system's package for it."
    ),
    "no_stubs": "No well-known package has type stubs for {module}. Declare the one you use.",
    "bad_name": "[packages] maps {module} to {name}, which is no package name. Edit detour.toml.",
    "already_installed": (
        "{name} is installed, yet {module} was not found. Check the import and the package's"
        " version, or reinstall it."
    ),
    "installed_but_unused": (
        "{name} is already installed. Check that the tool runs in that environment and does not"
        " disable it."
    ),
    "other_platform": (
        "The project declares {requirement}, which does not apply here. Guard the import, or widen"
        " the marker."
    ),
    "other_source": (
        "The project takes {names} from a path, a repository or a special index. Install with the"
        " project's own command, such as `uv sync --inexact --all-packages`."
    ),
    "own_index": (
        "Only {tool} knows this project's package index, and Detour cannot use it here. Install"
        " with {tool} yourself."
    ),
    "unresolved": "Could not resolve {names}, so nothing was installed: {output}",
    "would_change": (
        "Installing would change what is already installed ({changes}). Install it yourself if"
        " that is what you want."
    ),
    "would_overwrite": (
        "The install would overwrite {path}, which another package owns. Remove that package"
        " first, if you mean to replace it."
    ),
    "installed_meanwhile": "{names} was installed in the meantime. Run the command again.",
    "no_python": "Found no Python to install into. Activate the project's virtual environment.",
    "python_broken": "{python} does not start, or is older than 3.8. Recreate its environment.",
    "no_installer": "Found neither uv nor a recent pip for {python}. Install one of them.",
    "system_python": (
        "{names} is missing from {python}, a system Python, which Detour never changes. Run"
        " `python3 -m venv .venv`, then this command again."
    ),
    "managed_by_file": "Another tool builds this environment. Add {names} to its list in {file}.",
    "managed_elsewhere": (
        "The environment of {python} is not this project's to change. Add {names} with the tool"
        " that made it, or run in the project's virtual environment."
    ),
    "cannot_edit": "{file} has a layout that Detour cannot edit safely. Declare {name} yourself.",
    "pipenv_declares": "Pipenv keeps this project's dependencies. Run `pipenv install {name}`.",
    "nowhere_to_declare": "The project lists no dependencies, so {name} is not declared anywhere.",
    "only_locked": "{name} is locked only for another package. Declare it, since you import it.",
    "hashed": "{file} holds hashes. Declare {name} yourself, and compile that file again.",
    "pinned_here": "The new pins in {files} are for this platform. Compile again to cover others.",
    "pins_set_aside": (
        "The locked versions do not fit this environment, which already differs from the lock."
    ),
    "lock_tool_needed": "Detour cannot update {lock} here. Add the package with `{tool} add`.",
    "relock_failed": "Could not update {lock}, so nothing was changed: {output}",
    "lock_would_move": "Updating {lock} would also change {names}. Add the package yourself.",
    "lock_was_stale": "{lock} already listed the package and was left alone. Run `{tool} lock`.",
    "replaced_since": "Another version of {names} was installed since, so it stays.",
    "needed_since": "{name}, installed since, needs {names}. Uninstall {name}, then undo again.",
    "node_no_manifest": "There is no package.json in which to declare {names}. Run `npm init`.",
    "node_not_a_package": "{name} is a path or an alias, not a package. Correct the import.",
    "node_own": (
        "{name} is this project's own, so no package is fetched for it. Correct the import, or"
        " declare the workspace package."
    ),
    "node_unknown": (
        "{name} is neither declared nor well known, and Detour does not guess. Check the spelling,"
        " add it to package.json, or name it under [packages] in detour.toml."
    ),
    "node_two_managers": "The project has locks for {tools}. Set packageManager in package.json.",
    "node_manager_missing": "This project uses {tool}, which is not on PATH. Install {tool}.",
    "node_linked": "node_modules is a link to another folder. Install the package yourself.",
    "node_no_scripts": "No install script ran. If a package needs one, run `{command}`.",
    "node_moved": "{tool} also moved or replaced {names}. Run `{tool} install` to put that right.",
    "node_used_since": "node_modules has gained {names} since, which may need these packages.",
    "unparsable": (
        "{file} cannot be parsed ({error}), so what it declares is not known. Fix that first."
    ),
}
