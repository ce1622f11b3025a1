"""For `env-fix`: the command would work a folder up or down."""

import os
from collections.abc import Sequence
from pathlib import Path

from detour.catalog.proposal import Decline, Fix, Proposal, Situation
from detour.catalog.relaunch import shown
from detour.core.model import Finding
from detour.core.shell import commands
from detour.python.project import folders_up
from detour.text import say

MAX_DEPTH = 2  # folders looked into below the working directory
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
# What a tool looks for when it is given no file.
_LOOKS_FOR = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch"), ("pyproject.toml",)),
    "pip": ("pyproject.toml", "setup.py"),
    "make": _MAKEFILES,
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "just": ("justfile", "Justfile"),
    "mvn": ("pom.xml",),
    "tsc": ("tsconfig.json",),
}


def for_directory(situation: Situation, findings: Sequence[Finding]) -> Proposal:
    names = _sought(situation, findings[0])
    folders = [folder for folder in _nearby(situation) if _holds(folder, names)]
    if not folders:
        return None
    if len(folders) > 1:
        places = [shown(situation, folder) for folder in folders[:5]]
        return Decline(say("env.several_folders", name=names[0], paths=places))
    return run_in(situation, folders[0], findings)


def run_in(situation: Situation, folder: Path, findings: Sequence[Finding]) -> Fix | Decline:
    place = shown(situation, folder)
    if any(each.program in ("cd", "pushd") for each in commands(situation.failure.command)):
        return Decline(say("env.change_the_cd", path=place))
    return Fix(
        say("env.run_in", path=place),
        findings=tuple(findings),
        safety="confirm",
        retry=situation.step._replace(cwd=str(folder)),
        notes=(say("env.cd", path=place),),
    )


def _sought(situation: Situation, finding: Finding) -> tuple[str, ...]:
    """The files, relative to the working directory, of which the tool wanted one."""
    name = finding.name.partition("::")[0]
    name = os.path.relpath(name, situation.cwd) if os.path.isabs(name) else name
    if name and "\0" not in name and finding.tool != "make":
        return () if name.startswith("..") else (name,)
    line = commands(situation.failure.command)
    tools = [finding.tool, *(os.path.basename(each.words[0]) for each in line)]
    return next((_LOOKS_FOR[tool] for tool in tools if tool in _LOOKS_FOR), ())


def _holds(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _nearby(situation: Situation) -> list[Path]:
    here, found = situation.cwd, set(folders_up(situation.cwd, situation.root))
    prefix = "" if here == situation.root else f"{situation.relative(here)}/"
    below = {os.path.dirname(name) for name in situation.worktree.names if name.startswith(prefix)}
    for folder in below:
        parts = f"{folder}/".removeprefix(prefix).split("/")[:-1][:MAX_DEPTH]
        found |= {here.joinpath(*parts[: depth + 1]) for depth in range(len(parts))}
    return sorted(found - {here})
