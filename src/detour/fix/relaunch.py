"""The failed step again, with another `PATH` or in another folder."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding, Step
from detour.core.shell import commands
from detour.fix.proposal import Decline, Fix, Repeat, Situation
from detour.text import say


def with_on_path(situation: Situation, folder: Path | str, **variables: str) -> Step:
    path = f"{folder}{os.pathsep}{situation.env.get('PATH', os.defpath)}"
    return situation.step._replace(env={**situation.step.env, "PATH": path, **variables})


def run_in(situation: Situation, folder: Path, findings: Sequence[Finding]) -> Fix | Decline:
    place = shown(situation, folder)
    moves = any(each.program in ("cd", "pushd") for each in commands(situation.failure.command))
    if moves and findings[0].code != "cd":
        return Decline(say("env.change_the_cd", path=place))
    return Fix(
        say("env.run_in", path=f"{place}/"),
        findings=tuple(findings),
        safety="confirm",
        then=Repeat(situation.step._replace(cwd=str(folder))),
        notes=(say("env.cd", path=place),),
    )


def shown(situation: Situation, path: Path) -> str:
    """A path as the user would type it where the step started."""
    start = situation.step.cwd or situation.cwd
    return os.path.relpath(path, start) if path.is_relative_to(situation.root) else str(path)


def again(line: str) -> str:
    """A command line under Detour, which leaves a fresh notice."""
    is_plain = shlex.join(line.split()) == line and "=" not in line.partition(" ")[0]
    return f"detour run -- {line if is_plain else shlex.join(('sh', '-c', line))}"


def from_usual_folder(situation: Situation, finding: Finding, folder: Path) -> Fix | None:
    """For a toolchain that is where its installer puts it, which a shell may not have on `PATH`."""
    if not folder.is_absolute() or not os.access(folder / finding.name, os.X_OK):
        return None
    return Fix(
        say("toolchains.use", name=finding.name, path=str(folder)),
        findings=(finding,),
        safety="auto",
        then=Repeat(with_on_path(situation, folder)),
        notes=(say("toolchains.set_path", path=str(folder)),),
    )
