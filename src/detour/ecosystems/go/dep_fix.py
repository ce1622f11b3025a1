"""dep-fix: `go get` the very path that the code imports, if no other requirement then moves."""

import json
import re
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.core.model import Finding
from detour.core.slips import near_names
from detour.ecosystems.go.source import head_of, module_path
from detour.ecosystems.go.toolchain import Go
from detour.fix.drafts import Draft
from detour.fix.files import WriteFile, run_or_refuse
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.host.files import read_if_present
from detour.host.programs import DEFAULT_TIMEOUT
from detour.host.project_files import read_text
from detour.text import Message, say


def propose(situation: Situation) -> Proposal:
    draft = Draft(situation)
    wanted = [
        (path, each)
        for path, found in draft.place(situation.of_kind("missing-dependency")).items()
        for each in found
        if each.name in {new.path for new in head_of(draft.before[path]).imports}
        and not each.name.startswith("-")
    ]
    if not wanted or not (module := (go := Go(situation, wanted[0][0])).module):
        return None
    findings = tuple(each for path, each in wanted if path.is_relative_to(module))
    names = list(dict.fromkeys(each.name for each in findings))
    moved = ["-C", shown(situation, module)] * (shown(situation, module) != ".")
    command = shlex.join(("go", *moved, "get", *names))
    if reason := next(filter(None, (_is_local(go, name) for name in names)), None):
        return Decline(reason)
    if (module / "vendor/modules.txt").exists():
        vendor = shlex.join(("go", *moved, "mod", "vendor"))
        required = tuple(f"{each}/" for each in _versions(go.manifest))
        is_known = all(f"{name}/".startswith(required) for name in names)  # `get` would upgrade it
        line = vendor if is_known else f"{command} && {vendor}"
        return Decline(say("toolchains.run_it", name=names[0], command=line))
    summary = say("toolchains.add_module", command=command)
    packages = sorted({str(path.parent) for path, each in wanted if each in findings})
    return Fix(summary, (), findings, prepare=partial(_got, go, command, names, packages, findings))


def _is_local(go: Go, name: str) -> Message | None:
    """The published copy of a module that is in this repository is not what was meant."""
    situation = go.situation
    for file in (n for n in situation.worktree.names if n.rpartition("/")[2] == "go.mod"):
        path = module_path(read_text(situation.root / file))
        folder = (situation.root / file).parent
        if not f"{name}/".startswith(f"{path}/"):
            older = re.sub(r"/v\d+$", "", path)
            own = older and re.fullmatch(rf"{re.escape(older)}(|/.+)", name)
            if own and (folder / own[1].lstrip("/")).is_dir():
                return say("near.go_major", name=name, file=file, meant=path + own[1])
            if folder == go.module and (meant := _misspelt(name, path, folder)):
                return say("near.go_own", name=name.rpartition("/")[2], path=meant)
            continue
        inside = folder / name.removeprefix(path).lstrip("/")
        if folder != go.module and inside.is_dir():
            verb = "use" if go.settings["GOWORK"] not in ("", "off") else "init"
            folders = [shown(situation, each) for each in (go.tool.cwd, folder)]
            command = shlex.join(("go", "work", verb, *folders[verb == "use" :]))
            return say("toolchains.local_module", name=name, file=file, command=command)
        if not inside.is_dir() and not name.removeprefix(path).startswith("/v"):
            return say("toolchains.no_such_package", name=name, folder=situation.relative(inside))
    return None


def _misspelt(name: str, module: str, folder: Path) -> str | None:
    """The module's own package, if the import has only the repository's name slightly wrong."""
    owner, _, repository = re.sub(r"/v\d+$", "", module).rpartition("/")
    guess, slash, inside = name.removeprefix(f"{owner}/").partition("/")
    if not name.startswith(f"{owner}/") or not near_names(guess, [repository]):
        return None
    packages = {
        head_of(read_text(each).encode()).package for each in (folder / inside).glob("*.go")
    }
    return module + slash + inside if name.rpartition("/")[2] in packages else None


def _got(
    go: Go,
    command: str,
    names: Sequence[str],
    packages: Sequence[str],
    findings: tuple[Finding, ...],
) -> Fix:
    """Go works on copies of go.mod and go.sum, and otherwise only fills its own cache."""
    tool = go.online._replace(env={**go.online.env, "GOWORK": "off"})
    before = {tool.cwd / name: read_if_present(tool.cwd / name) for name in ("go.mod", "go.sum")}
    with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
        for path, data in before.items():
            Path(scratch, path.name).write_bytes(data or b"")
        copy = f"{scratch}/go.mod"
        # Without the packages that import them, the new modules would be marked as indirect.
        importers = packages if go.settings["GOWORK"] in ("", "off") else ()
        argv = (
            *tool.argv,
            "get",
            f"-modfile={copy}",
            *["-t"] * bool(importers),
            *names,
            *importers,
        )
        run_or_refuse(argv, tool.cwd, tool.env, b"", DEFAULT_TIMEOUT)
        old, new = (
            _versions(go.manifest),
            _versions(json.loads(tool.run("mod", "edit", "-json", copy).text)),
        )
        after = {path: Path(scratch, path.name).read_bytes() for path in before}
    if moves := [
        f"{name} {old[name]} -> {new.get(name)}" for name in old if new.get(name) != old[name]
    ]:
        raise DetourError(say("toolchains.would_move", command=command, moves=moves[:3]))
    writes = (
        WriteFile(path, before[path], data)
        for path, data in after.items()
        if data != (before[path] or b"")
    )
    return Fix(
        say("toolchains.add_module", command=command), tuple(writes), findings, together=True
    )


def _versions(manifest: Mapping[str, Any]) -> dict[str, str]:
    required = {row["Path"]: row["Version"] for row in manifest.get("Require") or ()}
    return required | ({"go": manifest["Go"]} if "Go" in manifest else {})
