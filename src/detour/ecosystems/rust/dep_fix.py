"""dep-fix: `cargo add` a crate that the workspace already names. Any other name is a guess."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from detour.core.model import Finding
from detour.ecosystems.rust import manifests
from detour.ecosystems.rust.manifests import Manifest
from detour.fix.files import RunCommand, WriteFile, run_or_refuse
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.relocking import files_named, in_form_of
from detour.host.files import read_if_present
from detour.host.project_files import read_text
from detour.host.shadow import shadow
from detour.text import say

_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def propose(situation: Situation) -> Proposal:
    findings = situation.of_kind("missing-dependency")
    placed = ((each, situation.locate(each.path)) for each in findings)
    proposals = [_for_crate(situation, each, path) for each, path in placed if path]
    fixes = {str(each.summary): each for each in proposals if isinstance(each, Fix)}
    if not fixes:
        return next(filter(None, proposals), None)
    commands = [a for each in fixes.values() for a in each.actions if isinstance(a, RunCommand)]
    outline = Fix(
        say("fixtures.all", steps=[each.summary for each in fixes.values()]),
        tuple(commands),
        tuple(f for each in proposals if isinstance(each, Fix) for f in each.findings),
        together=True,
        leaves=tuple(
            {str(e.reason): e.reason for e in proposals if isinstance(e, Decline)}.values()
        ),
    )
    return outline._replace(prepare=lambda: outline._replace(actions=_added(situation, commands)))


def _added(situation: Situation, commands: Sequence[RunCommand]) -> tuple[WriteFile, ...]:
    """Cargo edits a stand-in, so that what is saved meanwhile is not taken for its work."""
    root = situation.root
    changes = {path: read_if_present(path) for each in commands for path in each.changes}
    read = {path: path.read_bytes() for path in files_named(situation, root, "Cargo.toml")}
    read |= {path: data for path, data in changes.items() if data is not None}
    with shadow(root, read) as top:
        for each in commands:
            package, _ = each.changes
            # The last word may be a path to the real manifest.
            argv = tuple(word for word in each.argv if not word.startswith("--manifest-path="))
            run_or_refuse(argv, top / package.parent.relative_to(root), each.env, b"", each.timeout)
        after = {path: read_if_present(top / path.relative_to(root)) for path in changes}
    writes = (WriteFile(path, old, in_form_of(old, after[path])) for path, old in changes.items())
    return tuple(each for each in writes if each.before != each.after)


def _for_crate(situation: Situation, finding: Finding, path: Path) -> Proposal:
    name = finding.name
    if not (package := manifests.above(path, situation.root, "package")):
        return None
    table = _table_for(finding, path, package)
    if any(
        _named(name, each)
        for each in _tables(package, {table, "dependencies"} if table == _TABLES[1] else {table})
    ):
        return Decline(
            say("toolchains.switched_off", name=name, file=situation.relative(package.path))
        )
    workspace = manifests.above(path, situation.root, "workspace")
    options = [f"--{table.partition('-')[0]}"] * (table != "dependencies")
    if (place := shown(situation, package.path)) != "Cargo.toml":
        options.append(f"--manifest-path={place}")
    crate = workspace and _in_workspace(situation, name, workspace, package)
    if not workspace or not crate:
        known = filter(None, (_named(name, each) for each in _tables(package, set(_TABLES))))
        command = shlex.join(("cargo", "add", next(known, name), *options))
        return Decline(say("toolchains.guessed_crate", name=name, command=command))
    argv = ("cargo", "add", crate, *options)
    changes = package.path, workspace.path.with_name("Cargo.lock")
    action = RunCommand(argv, Path(situation.step.cwd or situation.cwd), changes, situation.env)
    return Fix(say("toolchains.add_crate", command=shlex.join(argv)), (action,), (finding,))


def _table_for(finding: Finding, path: Path, package: Manifest) -> str:
    first, *_ = parts = path.relative_to(package.path.parent).parts
    if parts == ("build.rs",):
        return "build-dependencies"
    lines = read_text(path).splitlines()[: finding.line]
    # In an inline module, the last thing at the margin is that module, below its attribute.
    margin = [line.strip() for line in lines if line[:1].strip()]
    is_for_tests = path.stem == "tests" or "#[cfg(test)]" in margin[-2:-1] + margin[-1:]
    is_aside = first in ("tests", "benches", "examples")
    return "dev-dependencies" if is_aside or is_for_tests else "dependencies"


def _tables(package: Manifest, names: set[str]) -> Iterator[Any]:
    for holder in (package.table, *(package.get("target") or {}).values()):
        yield from (holder.get(name) for name in sorted(names))


def _named(name: str, table: Any) -> str | None:
    """The key that code spells as `name`."""
    return next((key for key in table or () if key.replace("-", "_") == name), None)


def _in_workspace(
    situation: Situation, name: str, workspace: Manifest, package: Manifest
) -> str | None:
    """Cargo then takes the workspace's entry, or the member's path."""
    if shared := _named(name, workspace.get("workspace", "dependencies")):
        return shared
    top, patterns = workspace.path.parent, workspace.get("workspace", "members") or ()
    files = (file for each in patterns for file in top.glob(f"{each}/Cargo.toml"))
    members = [manifests.read(file) for file in (workspace.path, *files) if file != package.path]
    return _named(name, filter(None, (each.get("package", "name") for each in members)))
