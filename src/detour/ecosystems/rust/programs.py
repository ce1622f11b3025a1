"""Rust, or one of its components, that is not there. It is named, and never installed."""

import re
from pathlib import Path

from detour.core.model import Finding
from detour.fix.proposal import Decline, Proposal, Situation
from detour.fix.relaunch import from_usual_folder
from detour.host.project_files import folders_up, read_text
from detour.text import say

_PROGRAMS = ("cargo", "rustc", "rustfmt")
_COMPONENTS = {"cargo-clippy": "clippy", "cargo-fmt": "rustfmt", "rustfmt": "rustfmt"}
_CHANNEL = r"""(?m)^(?:channel *= *["']|(?=[\w.-]+\s*$))([\w.-]{1,60})"""


def use(situation: Situation, finding: Finding) -> Proposal:
    if finding.name not in _PROGRAMS or finding.code:
        return None
    home = situation.env.get("CARGO_HOME") or f"{situation.env.get('HOME')}/.cargo"
    return from_usual_folder(situation, finding, Path(home, "bin"))


def provide(situation: Situation, finding: Finding) -> Proposal:
    name, toolchain = finding.name, finding.origin
    if finding.code == "toolchain":
        command = f"rustup toolchain install {name}"
    elif name in _COMPONENTS:
        command = f"rustup component add {_COMPONENTS[name]}" + f" --toolchain {toolchain}" * bool(
            toolchain
        )
    elif name in _PROGRAMS:
        folders = folders_up(situation.cwd, situation.root)
        files = (
            each / file for each in folders for file in ("rust-toolchain", "rust-toolchain.toml")
        )
        pin = next(filter(None, (re.search(_CHANNEL, read_text(file)) for file in files)), None)
        wanted = f"Rust {pin[1]}" if pin else "Rust"
        return Decline(say("toolchains.absent", name=name, toolchain=wanted), needs_person=True)
    else:
        return None
    return Decline(say("toolchains.no_tool", name=name, command=command), needs_person=True)
