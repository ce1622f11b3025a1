"""env-sync: a virtual environment holds other versions than the lock or the pins."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.tools import ECOSYSTEMS
from detour.ecosystems.python.actions.replacing import (
    ReplacePackages,
    metadata_folders,
    modules_of,
    why_it_stays,
)
from detour.ecosystems.python.dependencies.installer import choose_installer
from detour.ecosystems.python.dependencies.pinned import (
    Difference,
    Setting,
    asked_for,
    differences,
    exact,
    setting_of,
)
from detour.ecosystems.python.dependencies.requirements import key, parse_all
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import (
    checkers_used,
    failing_files,
    has_crashed,
    is_plug_in,
    mentions,
    once,
    only_asserts,
    printed,
    tools_used,
)
from detour.fix.syncing import Drift, mention_of, propose_sync
from detour.host.project_files import folders_up
from detour.text import Message, say


def propose(situation: Situation) -> Proposal:
    if not (drifts := _drifts(situation)) or not (setting := setting_of(situation)):
        return None
    place = shown(situation, setting.environment.prefix)
    return propose_sync(situation, drifts, place, partial(_with_actions, setting, drifts))


def mention(situation: Situation) -> Message | None:
    return mention_of(_drifts(situation))


@once
def _drifts(situation: Situation) -> list[Drift]:
    setting = setting_of(situation)
    if not setting or setting.environment.kind != "venv":
        return []
    if not (found := dict(differences(setting))):
        return []
    folders = metadata_folders(setting.environment.prefix)
    loaded = _loaded(situation, setting, folders)
    drifts = []
    for name, difference in found.items():
        wanted, source = difference.requirement, situation.relative(difference.source)
        drift = Drift(name, setting.versions[name], exact(wanted) or str(wanted.specifier), source)
        if _is_named(situation, name, modules_of(folders[name]) or {name}):
            drift = drift._replace(evidence="named")
        elif name in loaded or is_plug_in(situation, name) or name in checkers_used(situation):
            drift = drift._replace(evidence="loaded")
        drifts.append(drift._replace(obstacle=_obstacle(setting, difference, folders[name])))
    return drifts


def _obstacle(setting: Setting, difference: Difference, folder: Path) -> Message | None:
    if other := _other_owner(setting):
        return say("drift.shared", other=other)
    if difference.is_lock_stale:
        return say("drift.pins_behind", file=difference.source.name)
    if (keeper := setting.manifest.index_keeper) not in ("", "uv"):
        return say("deps.own_index", tool=keeper)
    return why_it_stays(folder)


def _other_owner(setting: Setting) -> Path | None:
    """The checkout that the environment lies in, if that is not this one: it has its own pins."""
    folder = setting.environment.prefix.resolve().parent
    marks = (folder / name for name in (".git", *ECOSYSTEMS["python"].manifests))
    is_anothers = not folder.is_relative_to(setting.manifest.root) and any(map(Path.exists, marks))
    return folder if is_anothers else None


def _is_named(situation: Situation, name: str, modules: set[str]) -> bool:
    if only_asserts(situation):
        return False
    findings, output = situation.findings, printed(situation)
    if name in tools_used(situation):
        return has_crashed(situation)
    said = "\n".join(each.message for each in findings) or output
    return any(mentions(said, each) or f"-packages/{each}" in output for each in modules)


def _loaded(situation: Situation, setting: Setting, folders: dict[str, Path]) -> set[str]:
    """The distributions that the failing files import, and all that those need."""
    from detour.ecosystems.python.dependencies.usage import Usage

    usage, files = (
        Usage(situation.worktree, setting.manifest.project),
        failing_files(situation, (".py",)),
    )
    above = {up for file in files for up in folders_up(file, situation.root)}
    files += filter(Path.is_file, (up / "conftest.py" for up in above))
    imports = [*usage.loaded_from(files), *(use.module for f in files for use in usage.uses(f))]
    tops = {module.partition(".")[0] for module in imports}
    waiting = [name for name, folder in folders.items() if tops & modules_of(folder)]
    found, installed = set(waiting), setting.survey()
    while waiting:
        needs = filter(installed.applies, parse_all(installed.needs.get(waiting.pop(), ())))
        waiting += (more := {key(each.name) for each in needs} - found)
        found |= more
    return found


def _with_actions(setting: Setting, drifts: list[Drift], fix: Fix) -> Fix:
    environment, manifest, installed = setting.environment, setting.manifest, setting.survey()
    installer = choose_installer(environment, installed, manifest)
    specs = [_spec(each.name, each.pinned) for each in drifts if not each.obstacle]

    def prepare() -> Fix:
        pins = _pins(setting, (each.name for each in drifts if each.obstacle))
        planned = installer.dry_run(specs, pins)
        folders = metadata_folders(environment.prefix)
        old = {name: setting.versions[name] for name in planned if name in setting.versions}
        if elsewhere := sorted(planned.keys() & manifest.not_from_an_index):
            raise DetourError(say("deps.other_source", names=elsewhere))
        for name in old:  # also those that only have to move with the others
            if why := why_it_stays(folders[name]):
                raise DetourError(say("drift.stays", change=name, why=why))
        # Aside or not, pip would first uninstall the old version from the real environment.
        aside = () if installer.is_uv else ("--ignore-installed",)
        return fix._replace(actions=(ReplacePackages(installer.install(planned, *aside), old),))

    outline = installer.action()._replace(argv=(*installer.argv, *specs), stdin=b"")
    return fix._replace(actions=(outline,), prepare=prepare)


def _spec(name: str, pinned: str) -> str:
    return f"{name}=={pinned}" if pinned[0].isalnum() else name + pinned


def _pins(setting: Setting, staying: Iterable[str]) -> dict[str, list[str]]:
    """Constraints on whatever the new versions bring with them."""
    manifest, applies = setting.manifest, setting.survey().applies
    pins = {
        name: [f"{name}{each.specifier}" for _, each in rows if applies(each) and each.specifier]
        for name, rows in asked_for(manifest).items()
    }
    pins |= manifest.lock.pins() if manifest.lock else {}
    return pins | {name: [f"{name}=={setting.versions[name]}"] for name in staying}
