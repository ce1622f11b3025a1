"""A toolchain that is older than the project's pin."""

import re
from collections.abc import Callable, Mapping

from detour.core.ranges import numbers
from detour.fix.proposal import Situation
from detour.fix.suspicion import only_asserts
from detour.host.programs import run_tool
from detour.host.project_files import folders_up, read_text
from detour.text import Message, say

VERSION = r"(\d+(?:\.\d+){0,2})"
ALONE = rf"^v?{VERSION}\s*$"
_TIMEOUT = 10.0


def of_version_managers(*names: str) -> dict[str, str]:
    tool = f"(?:{'|'.join(names)})"
    in_mise = rf"""^{tool} *= *\[?["']{VERSION}"""
    return {".tool-versions": rf"^{tool} +{VERSION}", "mise.toml": in_mise, ".mise.toml": in_mise}


def older_than_pin(
    situation: Situation, tool: str, pins: Mapping[str, str], running: Callable[[], str]
) -> Message | None:
    """`pins` has a pattern for each file that can hold one. A patch release explains nothing."""
    if only_asserts(situation) or situation.of_kind("lint-errors"):
        return None
    found = ""
    for folder in folders_up(situation.cwd, situation.root):
        for name, pattern in pins.items():
            if not (pin := re.search(pattern, read_text(folder / name), re.MULTILINE)):
                continue
            # Of `^22 || ^20`, either will do.
            wanted = min(re.findall(rf"(?:^|\|\|)[^\d|]*{VERSION}", pin[1]), key=numbers)
            if (found := found or running()) and numbers(found)[:2] < numbers(wanted)[:2]:
                file = situation.relative(folder / name)
                return say("drift.older", file=file, tool=tool, wanted=wanted, found=found)
        if found:  # the nearest pins hold
            break
    return None


def version_of(situation: Situation, *argv: str) -> str:
    env = {**situation.env, "RUSTUP_AUTO_INSTALL": "0", "GOPROXY": "off"}  # download nothing
    done = run_tool(argv, situation.cwd, env=env, timeout=_TIMEOUT)
    return found[1] if done.ok and (found := re.search(VERSION, done.text)) else ""
