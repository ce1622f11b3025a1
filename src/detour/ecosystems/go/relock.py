"""relock: go.mod, go.sum or the vendor folder is behind the code.

Go follows no links, so it reads the project itself, and `-modfile` and `-o` send its writes aside.
"""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.pins import Pin, Pins, moved
from detour.fix.files import WriteFile
from detour.fix.proposal import Proposal, Situation
from detour.fix.relocking import (
    MOST_NAMED,
    in_form_of,
    refuse_moves,
    regenerating,
    require_unchanged,
    run_aside,
    stale_lock,
)
from detour.git.calls import git
from detour.host.files import read_if_present
from detour.text import say

_TIDY = ("go", "mod", "tidy")
_REQUIRED = re.compile(r"(?m)^(?:require)?[ \t]+(\S+) (v\S+)[ \t]*(//.*)?\r?$")
_LANGUAGE = re.compile(r"(?m)^(go) (\d\S*?)(?:\.0)?[ \t]*(//.*)?\r?$")
_VENDORED = re.compile(r"(?m)^# (\S+) v\S+(?: => \S+ v\S+)?$")  # not one at a path


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("stale-lock")):
        return None
    if "vendoring" in findings[0].message:
        return _vendor(situation, stale_lock(situation, "go.work", "go.mod"))
    manifest = stale_lock(situation, "go.mod")
    folder, may_add = manifest.parent, findings[0].message.startswith("diff ")
    is_vendored = (folder / "vendor/modules.txt").is_file() and not (folder / "go.work").exists()
    env = {**situation.env, "GOWORK": "off"}

    def writes() -> list[WriteFile]:
        before = {path: read_if_present(path) for path in (manifest, folder / "go.sum")}
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            for path, data in before.items():
                if data is not None:
                    Path(scratch, path.name).write_bytes(data)
            aside = f"-modfile={scratch}/go.mod"
            run_aside((*_TIDY, aside), folder, env, manifest)
            after = {path: read_if_present(Path(scratch, path.name)) for path in before}
            old, new = (
                (each[manifest] or b"").decode(errors="replace") for each in (before, after)
            )
            _check(old, new, manifest, may_add)
            vendored = _vendored(situation, manifest, aside) if is_vendored else []
        require_unchanged(before)
        files = (WriteFile(p, before[p], in_form_of(before[p], after[p])) for p in before)
        return [*(each for each in files if each.before != each.after), *vendored]

    commands = [_TIDY, *[("go", "mod", "vendor")] * is_vendored]
    return regenerating(situation, manifest, commands, writes)


def _check(old: str, new: str, manifest: Path, may_add: bool) -> None:
    """An indirect version is only a record of what the direct ones already select."""
    was, now = _direct(old), _direct(new)
    refuse_moves(moved(was, now, lambda name, version: False), manifest, _TIDY)
    # For an import that no module provides, a typo too, tidy fetches whatever has that name.
    unknown = sorted(now.keys() - {"go", *old.split()})
    if unknown and not may_add:
        raise DetourError(say("drift.would_add", names=unknown[:MOST_NAMED]))


def _direct(text: str) -> Pins:
    rows = (*_LANGUAGE.findall(text), *_REQUIRED.findall(text))
    return {name: [Pin(version)] for name, version, remark in rows if "indirect" not in remark}


def _vendor(situation: Situation, manifest: Path) -> Proposal:
    commands = [("go", manifest.suffix[1:], "vendor")]
    listing = manifest.parent / "vendor/modules.txt"
    return regenerating(situation, listing, commands, lambda: _vendored(situation, manifest))


def _vendored(situation: Situation, manifest: Path, *options: str) -> list[WriteFile]:
    vendor = manifest.parent / "vendor"
    before, source = dict(_files(vendor)), {manifest: read_if_present(manifest)}
    env = {**situation.env, **({"GOWORK": "off"} if manifest.name == "go.mod" else {})}
    with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
        argv = ("go", manifest.suffix[1:], "vendor", *options, "-o", f"{scratch}/vendor")
        run_aside(argv, manifest.parent, env, vendor)
        after = dict(_files(Path(scratch, "vendor")))
    require_unchanged(source)
    old, new = (each.get("modules.txt", b"").decode(errors="replace") for each in (before, after))
    kept = {row[1]: row[0] in old.splitlines() for row in _VENDORED.finditer(new)}

    def is_patched(name: str) -> bool:
        """Its module keeps its version, so the difference is somebody's work."""
        module = next((up for up in map(str, Path(name).parents) if up in kept), "")
        return name in before and name in after and kept.get(module, False)

    names = sorted(n for n in before | after if before.get(n) != after.get(n) and not is_patched(n))
    unsaved = git(vendor, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    at_risk = set(unsaved.text.split("\0")).intersection(names, before) - {"modules.txt"}
    if at_risk:
        raise DetourError(say("drift.vendor_edited", files=sorted(at_risk)[:MOST_NAMED]))
    return [WriteFile(vendor / name, before.get(name), after.get(name)) for name in names]


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in filter(Path.is_file, folder.rglob("*")):
        yield os.path.relpath(path, folder), path.read_bytes()
