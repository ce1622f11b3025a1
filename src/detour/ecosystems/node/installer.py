"""The npm, pnpm or yarn command that adds packages and changes none that are installed."""

import json
import shutil
from collections.abc import Mapping, Sequence

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.node.lock_files import is_of_newer_yarn
from detour.ecosystems.node.packages import InstallNodePackages, inventory
from detour.ecosystems.node.project import MAX_LOCK_BYTES, NodeProject, pnpm_packages
from detour.fix.installing import last_words
from detour.host.programs import run_tool
from detour.host.project_files import read_text
from detour.text import say

RESOLVE_TIMEOUT = 300.0
_FROZEN = {"npm": "--no-save", "pnpm": "--frozen-lockfile", "yarn": "--frozen-lockfile"}
_NO_LOCK = {"npm": "--no-package-lock", "pnpm": "--config.lockfile=false", "yarn": "--no-lockfile"}
_ALWAYS = {
    "npm": ("--no-audit", "--no-fund"),
    "pnpm": ("--config.modules-cache-max-age=99999999",),  # or it sweeps out old packages
    "yarn": ("--non-interactive",),
}


def install(
    project: NodeProject,
    env: Mapping[str, str],
    *,
    scripts: bool,
    add: Sequence[str] = (),
    dev: bool = False,
) -> InstallNodePackages:
    """Install what is declared, and declare and install `add`."""
    tool = _manager(project, env)
    argv = _command(project, tool, add, dev) + (() if scripts else ("--ignore-scripts",))
    folders = tuple(member / "node_modules" for member in project.members)
    if any(folder.is_symlink() for folder in folders):
        raise DetourError(say("deps.node_linked"))
    files = (project.folder / "package.json", *project.locks)
    # In production mode each manager would remove the development packages that are there.
    env = {name: value for name, value in env.items() if name != "NODE_ENV"}
    action = InstallNodePackages(argv, project.folder if add else project.top, env, files, folders)
    changes = _npm_changes(action, add) if tool == "npm" else _unlocked(project, action)
    if changes:
        raise DetourError(say("deps.would_change", changes=changes[:5]))
    return action


def _manager(project: NodeProject, env: Mapping[str, str]) -> str:
    if len(project.managers) > 1:
        raise DetourError(say("deps.node_two_managers", tools=project.managers))
    [tool] = project.managers
    lock = read_text(project.lock, MAX_LOCK_BYTES) if project.lock else ""
    newer_yarn = (project.top / ".yarnrc.yml").exists() or is_of_newer_yarn(lock)
    if tool not in _FROZEN or (tool == "yarn" and newer_yarn):
        raise DetourError(say("deps.node_other_manager", tool=tool))
    if not shutil.which(tool, path=env.get("PATH")):
        raise DetourError(say("deps.node_manager_missing", tool=tool))
    return tool


def _command(project: NodeProject, tool: str, add: Sequence[str], dev: bool) -> Argv:
    options = [*_ALWAYS[tool]]
    if project.lock is None:
        options.append(_NO_LOCK[tool])
    elif not add:
        options.append(_FROZEN[tool])
    if not add:
        return (tool, "install", *options)
    if tool != "npm" and project.folder == project.top and len(project.members) > 1:
        options.append("-w" if tool == "pnpm" else "-W")
    return (tool, "install" if tool == "npm" else "add", *options, *("-D",) * dev, *add)


def _npm_changes(action: InstallNodePackages, add: Sequence[str]) -> list[str]:
    argv = [*action.argv, "--dry-run", "--json", "--ignore-scripts"]
    done = run_tool(argv, action.cwd, env=action.env, timeout=RESOLVE_TIMEOUT)
    try:
        plan = json.loads(done.text[done.text.index("{") :]) if done.ok else None
    except ValueError:
        plan = None
    if not isinstance(plan, dict):
        names = list(add) or "package.json"
        raise DetourError(say("deps.unresolved", names=names, output=last_words(done)))
    entries = [*plan.get("remove", ()), *(each["from"] for each in plan.get("change", ()))]
    named = [f"{each['name']}@{each['version']}" for each in entries]
    # Before version 11, npm only counts them.
    return named or ["node_modules"] * bool(plan.get("removed") or plan.get("changed"))


def _unlocked(project: NodeProject, action: InstallNodePackages) -> list[str]:
    """pnpm and yarn have no dry run. They keep what is locked, and may replace anything else."""
    if project.managers == ["pnpm"]:
        installed = pnpm_packages(read_text(action.folders[0] / ".pnpm/lock.yaml", MAX_LOCK_BYTES))
    else:  # what lies deeper may have come bundled in a package
        found = inventory(action.folders).items()
        hoisted = (each for path, each in found if path.count("/node_modules/") == 1 and each)
        installed = {each.rpartition("@")[::2] for each in hoisted}
    return sorted(map("@".join, installed - project.locked))
