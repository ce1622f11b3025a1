"""The commands that regenerate Node's lock files without upgrading or running scripts."""

from functools import partial

from detour.ecosystems.node.pins import pins_in
from detour.ecosystems.node.project import is_of_newer_yarn
from detour.git.lockfile_tools import LockTool
from detour.merge.lock_drafts import line_draft

# Under CI, Yarn would otherwise refuse to change its lock file.
_ENV = {"YARN_ENABLE_IMMUTABLE_INSTALLS": "false", "YARN_ENABLE_SCRIPTS": "false"}
_NPM = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"
_COMMANDS = {
    "package-lock.json": _NPM,
    "npm-shrinkwrap.json": _NPM,
    "pnpm-lock.yaml": "pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile",
    "yarn.lock": "yarn install --mode=update-lockfile",
    "bun.lock": "bun install --lockfile-only --ignore-scripts",
}
_YARN_1 = ("yarn", "install", "--ignore-scripts", "--non-interactive")


def lock_tool(name: str, text: str) -> LockTool | None:
    tool = LockTool(tuple(_COMMANDS.get(name, "").split()), "package.json", True, _ENV)
    tool = tool._replace(
        pins=partial(pins_in, name), draft=line_draft if name == "bun.lock" else None
    )
    if name == "yarn.lock" and not is_of_newer_yarn(text):  # it cannot lock without installing
        return tool._replace(argv=_YARN_1, options=lambda _, scratch: ("--modules-folder", scratch))
    return tool if tool.argv else None
