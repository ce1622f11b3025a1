"""Advice: a crate is outside its workspace, or Rust is older than the project asks for."""

import re
from collections.abc import Iterator

from detour.ecosystems.rust import manifests, modules
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.fix.toolchain import VERSION, of_version_managers, older_than_pin, version_of
from detour.text import Message, say

_NO_PACKAGE = r"error: package ID specification `([\w-]+)` did not match any packages"
_CHANNEL = rf"""^(?:channel *= *["'])?{VERSION}"""
_PINS = {
    **dict.fromkeys(("rust-toolchain.toml", "rust-toolchain"), _CHANNEL),
    "Cargo.toml": rf"""^rust-version *= *["']{VERSION}""",
    **of_version_managers("rust"),
}


def hints(situation: Situation) -> Iterator[Message | None]:
    yield from modules.hints(situation)
    yield _no_member(situation)
    yield older_than_pin(situation, "Rust", _PINS, lambda: version_of(situation, "rustc", "-V"))


def _no_member(situation: Situation) -> Message | None:
    """Of a crate that the workspace does not list, cargo says only that it knows of none."""
    said = re.search(_NO_PACKAGE, printed(situation))
    if not said or "--manifest-path" in situation.failure.command:
        return None
    if not (workspace := manifests.above(situation.cwd, situation.root, "workspace")):
        return None
    names = (each for each in situation.worktree.names if each.endswith("/Cargo.toml"))
    for crate in (manifests.read(situation.root / each) for each in names):
        if crate.get("package", "name") != said[1]:
            continue
        if manifests.above(crate.path.parent, situation.root, "workspace") == workspace:
            folder = str(crate.path.parent.relative_to(workspace.path.parent))
            file = situation.relative(workspace.path)
            return say("toolchains.no_member", name=said[1], folder=folder, file=file)
    return None
