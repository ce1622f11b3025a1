"""Declare packages, and have npm, pnpm or yarn add them and change none that are installed."""

import json
import re
import shutil
from collections.abc import Mapping

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.node.declaring import declare
from detour.ecosystems.node.lock_files import is_of_newer_yarn
from detour.ecosystems.node.packages import InstallNodePackages, inventory
from detour.ecosystems.node.project import MAX_LOCK_BYTES, NodeProject, pnpm_packages
from detour.fix.installing import last_words
from detour.fix.proposal import Fix, Situation
from detour.host.programs import Completed, run_tool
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


def with_install(
    fix: Fix, situation: Situation, project: NodeProject, add: Mapping[str, str]
) -> Fix:
    """Install what is declared, and `add`, which gives each new package its section."""
    scripts = situation.config.install_scripts or "install-scripts" in situation.allow
    tool = _manager(project, situation.env)
    argv = _command(project, tool, bool(add)) + (() if scripts else ("--ignore-scripts",))
    folders = tuple(member / "node_modules" for member in project.members)
    if any(folder.is_symlink() for folder in folders):
        raise DetourError(say("deps.node_linked"))
    # In production mode each manager would remove the development packages that are there.
    env = {name: value for name, value in situation.env.items() if name != "NODE_ENV"}
    env["COREPACK_ENABLE_AUTO_PIN"] = "0"  # or it writes to package.json
    cwd = project.folder if add else project.top
    install = InstallNodePackages(argv, cwd, env, tuple(project.locks), folders)
    _refuse_changes([] if tool == "npm" else _unlocked(project, install))
    notes = (*fix.notes, *(() if scripts else (say("deps.node_no_scripts"),)))

    def with_ranges(ranges: Mapping[str, str]) -> Fix:
        edits = [declare(project.folder / "package.json", add, ranges)] if add else []
        return fix._replace(actions=(*edits, install), safety="confirm", together=True, notes=notes)

    def prepare() -> Fix:
        prefix = _range_prefix(install) if add else ""
        ranges = {name: prefix + _newest(install, name) for name in add}
        _refuse_changes(_npm_changes(install, ranges) if tool == "npm" else [])
        return with_ranges(ranges)

    return with_ranges(dict.fromkeys(add, "latest"))._replace(prepare=prepare)


def _refuse_changes(changes: list[str]) -> None:
    if changes:
        raise DetourError(say("deps.would_change", changes=changes[:5]))


def _ask(install: InstallNodePackages, *words: str) -> Completed:
    return run_tool(
        [install.argv[0], *words], install.cwd, env=install.env, timeout=RESOLVE_TIMEOUT
    )


def _range_prefix(install: InstallNodePackages) -> str:
    # In a workspace's member, npm refuses to read its settings.
    top = install._replace(cwd=install.folders[0].parent)
    exact, prefix = (
        _ask(top, "config", "get", f"save-{name}").text for name in ("exact", "prefix")
    )
    return "" if exact == "true" else prefix if re.fullmatch("[~^=>]*", prefix) else "^"


def _newest(install: InstallNodePackages, name: str) -> str:
    done = _ask(
        install,
        *(("--silent", "info") if install.argv[0] == "yarn" else ("view",)),
        name,
        "version",
    )
    if not done.ok or not re.fullmatch(r"\d[\w.+-]*", done.text):
        raise DetourError(say("deps.unresolved", names=name, output=last_words(done)))
    return done.text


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


def _command(project: NodeProject, tool: str, adds: bool) -> Argv:
    options = [*_ALWAYS[tool]]
    if project.lock is None:
        options.append(_NO_LOCK[tool])
    elif not adds:
        options.append(_FROZEN[tool])
    elif tool == "pnpm":
        options.append("--no-frozen-lockfile")  # as it would be under CI
    return (tool, "install", *options)


def _npm_changes(install: InstallNodePackages, add: Mapping[str, str]) -> list[str]:
    specs = map("@".join, add.items())
    done = _ask(install, *install.argv[1:], *specs, "--dry-run", "--json", "--ignore-scripts")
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
