"""Declare packages, and have the package manager add them and change none that are installed."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.node.declaring import declare
from detour.ecosystems.node.packages import InstallNodePackages, inventory
from detour.ecosystems.node.project import (
    MAX_LOCK_BYTES,
    PNP_FILES,
    NodeProject,
    is_of_newer_yarn,
    pnpm_packages,
)
from detour.ecosystems.node.relock import lacks_a_declared, lock_writes
from detour.fix.action import Action
from detour.fix.installing import last_words
from detour.fix.proposal import Fix, Situation
from detour.host.programs import Completed, run_tool
from detour.host.project_files import read_text, scripts_in
from detour.text import Message, say

RESOLVE_TIMEOUT = 300.0
_OWN_SCRIPTS = ("postinstall", "prepare")
_KEEP_FILES = Path(__file__).with_name("yarn_plugin.cjs")


class Manager(NamedTuple):
    """The options of its `install`, and how to ask it for a package's newest version."""

    frozen: Argv
    no_lock: Argv
    newest: Argv
    always: Argv = ()
    unfrozen: Argv = ()  # where it would be frozen under CI
    no_scripts: Argv = ("--ignore-scripts",)


_MANAGERS = {
    "npm": Manager(("--no-save",), ("--no-package-lock",), ("view",), ("--no-audit", "--no-fund")),
    "pnpm": Manager(
        ("--frozen-lockfile",),
        ("--config.lockfile=false",),
        ("view",),
        ("--config.modules-cache-max-age=99999999",),  # or it sweeps out old packages
        ("--no-frozen-lockfile",),
    ),
    "yarn": Manager(
        ("--frozen-lockfile",), ("--no-lockfile",), ("--silent", "info"), ("--non-interactive",)
    ),
    "bun": Manager(("--frozen-lockfile",), ("--no-save",), ("pm", "view")),
}
_BERRY = Manager(
    ("--immutable",),
    (),
    ("npm", "info", "--json", "--fields=version"),
    unfrozen=("--no-immutable",),
    no_scripts=("--mode=skip-build",),
)


def with_install(
    fix: Fix, situation: Situation, project: NodeProject, add: Mapping[str, str]
) -> Fix:
    """Install what is declared, and `add`, which gives each new package its section."""
    scripts = situation.config.install_scripts or "install-scripts" in situation.allow
    install = installing(project, situation.env, adds=bool(add), scripts=scripts)
    tool = install.argv[0]
    _refuse_changes([] if tool == "npm" else _unlocked(project, install))
    notes = (*fix.notes, *(() if scripts else _skipped(project)))

    def with_ranges(ranges: Mapping[str, str], *first: Action) -> Fix:
        edits = [declare(project.folder / "package.json", add, ranges)] if add else first
        return fix._replace(actions=(*edits, install), safety="confirm", together=True, notes=notes)

    def prepare() -> Fix:
        if project.is_berry:
            require_berry(install)
        prefix = _range_prefix(project, install) if add else ""
        ranges = {name: prefix + _newest(project, install, name) for name in add}
        _refuse_changes(_npm_changes(install, ranges) if tool == "npm" else [])
        # A frozen install refuses a package that was declared by hand. Only npm makes no fuss.
        is_behind = not add and tool != "npm" and lacks_a_declared(project)
        return with_ranges(ranges, *(lock_writes(situation, project) if is_behind else ()))

    return with_ranges(dict.fromkeys(add, "latest"))._replace(prepare=prepare)


def _skipped(project: NodeProject) -> list[Message]:
    """A first install also runs the project's own scripts, which put its commit hooks in place."""
    is_first = not (project.top / "node_modules").exists() and project.linker != "pnp"
    own = [name for name in _OWN_SCRIPTS if name in scripts_in(project.top) and is_first]
    tool = project.managers[0]
    again = "rebuild" if tool in ("npm", "pnpm") or project.is_berry else "install --force"
    notes = [say("deps.node_no_scripts", command=f"{tool} {again}")]
    return notes + [say("node.own_script", name=name, command=f"{tool} run {name}") for name in own]


def installing(
    project: NodeProject, env: Mapping[str, str], *, adds: bool, scripts: bool
) -> InstallNodePackages:
    """The project's own install. Unless it `adds`, it leaves the lock as it is."""
    tool, manager = _program(project, env), _manager(project)
    mode = (manager.unfrozen if adds else manager.frozen) if project.lock else manager.no_lock
    argv = (tool, "install", *manager.always, *mode, *(() if scripts else manager.no_scripts))
    folders = [member / "node_modules" for member in project.members]
    if any(folder.is_symlink() for folder in folders):
        raise DetourError(say("deps.node_linked"))
    # In production mode each manager would remove the development packages that are there.
    env = {name: value for name, value in env.items() if name != "NODE_ENV"}
    env["COREPACK_ENABLE_AUTO_PIN"] = "0"  # or it writes to package.json
    files = ["bun.lock"] * (tool == "bun")  # it may replace the binary lock with this one
    if project.is_berry:
        files = [*PNP_FILES, ".yarnrc.yml"]  # a newer Yarn adds settings for an older lock
        folders += [project.top / ".yarn/cache", project.top / ".yarn/unplugged"]
        env["YARN_PLUGINS"] = ";".join(filter(None, (env.get("YARN_PLUGINS"), str(_KEEP_FILES))))
    written = (*project.locks, *(project.top / name for name in files))
    cwd = project.folder if adds else project.top
    return InstallNodePackages(argv, cwd, env, written, tuple(folders))


def _manager(project: NodeProject) -> Manager:
    return _BERRY if project.is_berry else _MANAGERS[project.managers[0]]


def _program(project: NodeProject, env: Mapping[str, str]) -> str:
    if len(project.managers) > 1:
        raise DetourError(say("deps.node_two_managers", tools=project.managers))
    [tool] = project.managers
    lock = read_text(project.top / "yarn.lock", MAX_LOCK_BYTES) if project.is_berry else ""
    if project.is_berry and not is_of_newer_yarn(lock):
        raise DetourError(say("node.yarn_unlocked"))
    if not shutil.which(tool, path=env.get("PATH")):
        raise DetourError(say("deps.node_manager_missing", tool=tool))
    return tool


def _refuse_changes(changes: list[str]) -> None:
    if changes:
        raise DetourError(say("deps.would_change", changes=changes[:5]))


def _ask(install: InstallNodePackages, *words: str) -> Completed:
    return run_tool(
        [install.argv[0], *words], install.cwd, env=install.env, timeout=RESOLVE_TIMEOUT
    )


def require_berry(install: InstallNodePackages) -> None:
    """Yarn 1 would take the project for its own, and rewrite the lock."""
    if (version := _ask(install, "--version").text).startswith("1."):
        raise DetourError(say("node.old_yarn", version=version))


def _range_prefix(project: NodeProject, install: InstallNodePackages) -> str:
    # In a workspace's member, npm refuses to read its settings.
    top = install._replace(cwd=project.top)
    if project.managers == ["bun"]:  # it has no command that shows them
        settings = "\n".join(read_text(project.top / name) for name in ("bunfig.toml", ".npmrc"))
        return "" if re.search(r"(?m)^(?:save-|install\.)?exact *= *true", settings) else "^"
    if project.is_berry:
        exact, prefix = "", _ask(top, "config", "get", "defaultSemverRangePrefix").text
    else:
        exact, prefix = (_ask(top, "config", "get", f"save-{n}").text for n in ("exact", "prefix"))
    return "" if exact == "true" else prefix if re.fullmatch("[~^=>]*", prefix) else "^"


def _newest(project: NodeProject, install: InstallNodePackages, name: str) -> str:
    field = () if project.is_berry else ("version",)
    done = _ask(install, *_manager(project).newest, name, *field)
    found = re.fullmatch(r'(?:\{.*"version":")?(\d[\w.+-]*)(?:".*\})?', done.text)
    if not done.ok or not found:
        raise DetourError(say("deps.unresolved", names=name, output=last_words(done)))
    return found[1]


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
    """Only npm has a dry run. The others keep what is locked, and may replace the rest."""
    if project.managers == ["pnpm"]:
        installed = pnpm_packages(read_text(action.folders[0] / ".pnpm/lock.yaml", MAX_LOCK_BYTES))
    else:  # what lies deeper may have come bundled in a package
        found = inventory(action.folders).items()
        hoisted = (each for path, each in found if path.count("/node_modules/") == 1 and each)
        installed = {each.rpartition("@")[::2] for each in hoisted}
    if project.managers == ["bun"] or project.is_berry:  # they leave what they do not know
        names = {name for name, _ in project.locked}
        installed = {each for each in installed if each[0] in names}
    return sorted(map("@".join, installed - project.locked))
