"""The wrong environment."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "cloned": (
        "{path} has a `{name}`, but git tracks files in that folder, so it came with the clone "
        "and Detour does not run it. Install the project's tools afresh."
    ),
    "use_venv": "run in the project's environment {path}",
    "activate": "To keep using that environment: source {path}/bin/activate",
    "create_venv": "create {path} from {lock} and run there",
    "install_yourself": "The project has {lock} and no usable environment. Make one with {tool}.",
    "tool_missing": "The project has {lock} and no environment, and {tool} is missing. Install it.",
    "venv_used_since": "{names} was installed into {path} since, so that environment stays.",
    "install_project": "install this project, editable, into {path} to provide {name}",
    "use_pythonpath": "run with PYTHONPATH={path}",
    "set_pythonpath": (
        "To make this permanent, install the project, set pytest's `pythonpath`, or"
        " export PYTHONPATH={path}"
    ),
    "use_project": "run with PYTHONPATH={path}, since an installed copy hides the project's {name}",
    "install_editable": "To make this permanent, install {name} as editable: pip install -e .",
    "use_program": "run the project's {name} from {path}",
    "npx": "To make this permanent, use `npx {name}` or a script in package.json.",
    "use_instead": "run {other} in place of {name}",
    "write_instead": (
        "To make this permanent, write {other} for {name}, or activate a virtual environment."
    ),
    "system_program": (
        "{name} is not on PATH and is not one of this project's tools. Check the spelling, or"
        " install it: Detour installs no system programs."
    ),
    "run_in": "run in {path}",
    "cd": "Next time: cd {path}",
    "several_folders": "{name} is in several folders: {paths}. Run the command in the right one.",
    "change_the_cd": "The command belongs in {path}. Correct its `cd`.",
}
