"""env-fix: the project's environment is inactive or absent, or lacks the project itself."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Argv, Finding
from detour.core.shell import commands
from detour.core.tools import tool
from detour.ecosystems.python.actions.egg_info import Building
from detour.ecosystems.python.actions.new_venv import CreateVenv
from detour.ecosystems.python.dep_fix import propose_distribution
from detour.ecosystems.python.dependencies import well_known
from detour.ecosystems.python.dependencies.choice import own_places
from detour.ecosystems.python.dependencies.installed import missing_modules, survey
from detour.ecosystems.python.dependencies.installer import choose_installer
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.dependencies.usage import Usage
from detour.ecosystems.python.environment import Environment, find_environment
from detour.ecosystems.python.first_venv import create_from_lists
from detour.ecosystems.python.installed_copy import for_installed_copy
from detour.ecosystems.python.project import nearest_project, table
from detour.ecosystems.python.relaunch import in_venv, tools_absent_from, with_pythonpath
from detour.ecosystems.python.venvs import poetry_venv, project_venv
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.fix.relaunch import run_in, shown
from detour.text import say


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("missing-dependency")):
        return None
    importer = next(filter(None, (situation.locate(each.path) for each in findings)), None)
    failed = find_environment(situation, importer)
    if failed is None or failed.kind in ("tox", "isolated"):
        return None
    manifest = Manifest(nearest_project(importer or situation.cwd, situation.root), situation.root)
    modules = list(dict.fromkeys(f.name for f in findings if f.name and f.code != "pytest-option"))
    venv = project_venv(manifest.project, situation.root)
    if venv is None and failed.kind != "venv" and manifest.lock and manifest.lock.tool == "poetry":
        venv = poetry_venv(manifest.project, situation.env)
    if venv and venv.resolve() != failed.prefix.resolve():
        other = failed._replace(python=venv / "bin/python", kind="venv")
        if not missing_modules(other, modules):
            if not (tools := tools_absent_from(situation, venv)):
                return activate(situation, venv, findings)
            # The module is there, but the tool that would import it is not.
            if failed.kind != "venv":
                return propose_distribution(situation, tools[0], findings, importer)
    if failed.kind in ("system", "foreign"):
        names = [n for each in modules for n in well_known.PROVIDERS.get(each, (each,))]
        if fresh := create_from_lock(situation, manifest, findings, [*names, "pytest"]):
            return fresh
    own = _for_own_module(situation, manifest, failed, findings, importer)
    if not own and failed.kind == "system" and any(_may_be_listed(manifest, m) for m in modules):
        own = create_from_lists(situation, manifest, findings)
    return own or for_installed_copy(situation, findings)


def _may_be_listed(manifest: Manifest, module: str) -> bool:
    top = well_known.known_prefix(module) or module.partition(".")[0]
    if top in well_known.PROVIDERS:
        return not manifest.known_names.isdisjoint(map(key, well_known.PROVIDERS[top]))
    spoken_for = {key(name) for names in well_known.PROVIDERS.values() for name in names}
    return top not in sys.stdlib_module_names and bool(manifest.known_names - spoken_for)


def activate(situation: Situation, venv: Path, findings: Sequence[Finding]) -> Fix:
    path = shown(situation, venv)
    return Fix(
        say("env.use_venv", path=path),
        findings=tuple(findings),
        safety="auto",
        then=Repeat(in_venv(situation, venv)),
        notes=(say("env.activate", path=path),),
    )


def create_from_lock(
    situation: Situation, manifest: Manifest, findings: Sequence[Finding], names: Sequence[str] = ()
) -> Fix | Decline | None:
    """For a fresh checkout. `names` are distributions that the step needs, declared or not."""
    lock = manifest.lock
    if lock is None or project_venv(manifest.project, situation.root):
        return None
    folder = lock.path.parent / ".venv"
    if lock.tool not in ("uv", "poetry") or os.path.lexists(folder):
        return Decline(say("env.install_yourself", lock=lock.path.name, tool=lock.tool))
    if not shutil.which(lock.tool, path=situation.env.get("PATH")):
        return Decline(say("env.tool_missing", lock=lock.path.name, tool=lock.tool), True)
    env = {name: value for name, value in situation.env.items() if name != "VIRTUAL_ENV"}
    env |= {"UV_PROJECT_ENVIRONMENT": str(folder), "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
    # Poetry would rather fill an environment that it already keeps elsewhere, so those are hidden.
    env |= {"POETRY_VIRTUALENVS_CREATE": "true", "POETRY_VIRTUALENVS_PATH": str(folder)}
    create = CreateVenv(_sync_command(manifest, lock.tool, names), manifest.project, folder, env)
    path = shown(situation, folder)
    return Fix(
        say("env.create_venv", path=path, lock=lock.path.name),
        (Building(create, manifest.project),),
        # It stays even if a module is still missing, which `dep-fix` can then add to it.
        tuple(finding for finding in findings if finding.kind == "command-not-found"),
        persists=lambda failure: False,
        safety="confirm",
        then=Repeat(in_venv(situation, folder)),
        notes=(say("env.activate", path=path),),
    )


def _sync_command(manifest: Manifest, tool: str, names: Sequence[str]) -> Argv:
    """The tool's usual install, with the extra or group that holds each of `names`."""
    extra, group = ("--extra", "--group") if tool == "uv" else ("--extras", "--with")
    options: dict[str, None] = {}
    for name in names:
        declared = [each for each, _ in manifest.declarations(name) if each in manifest.groups]
        first = min(declared, key=lambda g: (g.name != "", g.purpose != "test"), default=None)
        if first and "optional-dependencies" in first.keys:
            options[f"{extra}={first.name}"] = None
        elif first and first.name != "dev" and {"dependency-groups", "group"} & set(first.keys):
            options[f"{group}={first.name}"] = None
    if table(manifest.pyproject, "tool", "uv", "workspace") and tool == "uv":
        options["--all-packages"] = None  # a workspace's root need not depend on its members
    if tool == "uv":
        return ("uv", "sync", "--frozen", *options)
    return ("poetry", "install", "--no-interaction", *options)


def _for_own_module(
    situation: Situation,
    manifest: Manifest,
    failed: Environment,
    findings: Sequence[Finding],
    importer: Path | None,
) -> Proposal:
    usage = Usage(situation.worktree, manifest.project)
    for finding in findings:
        if "." in finding.name or not tool(finding.tool).stops_early:
            continue
        places = own_places(usage, manifest, finding.name, importer)
        if not places and finding.name not in well_known.PROVIDERS:
            places = usage.own_folders(finding.name)
        if len(places) == 1:
            same = [each for each in findings if each.name == finding.name]
            return _make_importable(situation, failed, places[0], same)
    return None


def _make_importable(
    situation: Situation, failed: Environment, module: Path, findings: Sequence[Finding]
) -> Proposal:
    base = module.parent
    owner = Manifest(nearest_project(base, situation.root), situation.root)
    started = [each.program for each in commands(situation.failure.command)]
    if base == owner.project != situation.cwd and findings[0].name in started:
        return run_in(situation, base, findings)  # `python -m NAME` from the wrong folder
    packaged = base in (owner.project, owner.project / "src") and owner.is_package
    if packaged and failed.kind == "venv" and _is_the_product(owner, module):
        installed = survey(failed)
        if owner.name not in installed.versions:
            action = choose_installer(failed, installed, owner).action("-e", str(owner.project))
            return Fix(
                say(
                    "env.install_project",
                    name=findings[0].name,
                    path=shown(situation, failed.prefix),
                ),
                (Building(action, owner.project),),
                tuple(findings),
                safety="confirm",
            )
    place = shlex.quote(shown(situation, base))
    return Fix(
        say("env.use_pythonpath", path=place),
        findings=tuple(findings),
        safety="confirm",
        then=Repeat(with_pythonpath(situation, base)),
        notes=(say("env.set_pythonpath", path=place),),
    )


def _is_the_product(manifest: Manifest, module: Path) -> bool:
    """Whether installing the project provides the module, as it would not provide `tests`."""
    return module.parent.name == "src" or module.stem.lower().replace("_", "-") in manifest.name
