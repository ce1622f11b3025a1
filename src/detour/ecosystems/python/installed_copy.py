"""The step loaded an installed copy of the project, where it was meant to load the project."""

import re
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.python.relaunch import with_pythonpath
from detour.fix.proposal import Fix, Repeat, Situation
from detour.fix.relaunch import shown
from detour.text import say

_INSTALLED = re.compile(r"-packages/([\w/]{1,300}\.py)\b")
_REBUILT = ("/.tox/", "/.nox/")  # these install the project afresh for every run


def for_installed_copy(situation: Situation, findings: Sequence[Finding]) -> Fix | None:
    hidden = (_hidden_file(situation, each) for each in findings if not _is_rebuilt(each))
    if not (found := next(filter(None, hidden), None)):
        return None
    inside, base, sign = found
    name = inside.partition("/")[0].removesuffix(".py")
    return Fix(
        say("env.use_project", name=name, path=shown(situation, base)),
        persists=lambda failure: sign in failure.output,
        safety="confirm",
        then=Repeat(with_pythonpath(situation, base)),
        notes=(say("env.install_editable", name=name),),
    )


def rebuilt_from(situation: Situation, finding: Finding) -> Path | None:
    """The project's file that tox or nox installed as the one in a finding."""
    match = _INSTALLED.search(finding.path) if _is_rebuilt(finding) else None
    base = _base_of(situation, match[1]) if match else None
    return base / match[1] if match and base else None


def _is_rebuilt(finding: Finding) -> bool:
    text = f"/{finding.path} {finding.interpreter} {finding.message}"
    return any(mark in text for mark in _REBUILT)


def _hidden_file(situation: Situation, finding: Finding) -> tuple[str, Path, str] | None:
    """A module's file, the project's folder that has it, and the words that show it was hidden."""
    if finding.kind == "missing-dependency":
        # Python found the package, yet not a module that the project's package has.
        stem = finding.name.replace(".", "/")
        names = [f"{stem}.py", f"{stem}/__init__.py"] if "." in finding.name else []
        clues = [(name, f"No module named '{finding.name}'") for name in names]
    else:
        match = _INSTALLED.search(finding.message if finding.origin else finding.path)
        clues = [(match[1], match[0])] if match else []
    for inside, sign in clues:
        if base := _base_of(situation, inside):
            return inside, base, sign
    return None


def _base_of(situation: Situation, inside: str) -> Path | None:
    """The one folder at the top of a project from which `inside` would be imported."""
    names = (name for name in situation.worktree.names if f"/{name}".endswith(f"/{inside}"))
    bases = [situation.root / name.removesuffix(inside) for name in names]
    tops = [base for base in bases if _is_top(base, situation.root)]
    return tops[0] if len(tops) == 1 else None


def _is_top(folder: Path, root: Path) -> bool:
    is_src = folder != root and folder.name in ("src", "lib")
    project = folder.parent if is_src else folder
    return any((project / name).is_file() for name in ("pyproject.toml", "setup.py", "setup.cfg"))
