"""For `env-fix`: the command would work a folder up or down."""

import os
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.fix.proposal import Decline, Proposal, Situation
from detour.fix.relaunch import run_in, shown
from detour.host.project_files import folders_up, read_text
from detour.text import say

MAX_DEPTH = 2  # folders looked into below the working directory
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")


def for_directory(situation: Situation, findings: Sequence[Finding]) -> Proposal:
    name = findings[0].name
    name = os.path.relpath(name, situation.cwd) if os.path.isabs(name) else name
    if not name or "\0" in name or name.startswith(".."):
        return None
    fits = _has_target if "No rule to make" in findings[0].message else _has_file
    folders = [folder for folder in _nearby(situation) if fits(folder, name)]
    if not folders:
        return None
    if len(folders) > 1:
        places = [shown(situation, folder) for folder in folders[:5]]
        return Decline(say("env.several_folders", name=name, paths=places))
    return run_in(situation, folders[0], findings)


def _has_file(folder: Path, name: str) -> bool:
    return os.path.exists(folder / name)


def _has_target(folder: Path, target: str) -> bool:
    lines = (line for name in _MAKEFILES for line in read_text(folder / name).splitlines())
    return any(target in line.partition(":")[0].split() for line in lines if ":" in line)


def _nearby(situation: Situation) -> list[Path]:
    here, found = situation.cwd, set(folders_up(situation.cwd, situation.root))
    prefix = "" if here == situation.root else f"{situation.relative(here)}/"
    below = {os.path.dirname(name) for name in situation.worktree.names if name.startswith(prefix)}
    for folder in below:
        parts = f"{folder}/".removeprefix(prefix).split("/")[:-1][:MAX_DEPTH]
        found |= {here.joinpath(*parts[: depth + 1]) for depth in range(len(parts))}
    return sorted(found - {here})
