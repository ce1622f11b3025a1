"""set-up: the environment that the step activates is absent, or imports another worktree."""

import os
import re
import shlex
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.python.dependencies.pinned import setting_of
from detour.ecosystems.python.relaunch import with_pythonpath
from detour.fix.other_worktree import in_effect
from detour.fix.proposal import Fix, Proposal, Repeat, Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.store.state import sources_elsewhere
from detour.text import say


def propose(situation: Situation) -> Proposal:
    return _for_activation(situation) or _for_other_worktree(situation)


def _for_activation(situation: Situation) -> Proposal:
    """Each shell has its own words for a script that it cannot source."""
    missed = (line for line in printed(situation).splitlines() if "no such file" in line.lower())
    scripts = (found[0] for line in missed if (found := re.search(r"[^\s:]+/bin/activate\b", line)))
    if not (script := next(scripts, None)) or os.path.lexists(situation.cwd / script):
        return None
    from detour.ecosystems.python.programs import provide

    return provide(situation, Finding("command-not-found", "shell", "", name=script))


def _for_other_worktree(situation: Situation) -> Proposal:
    if situation.of_kind("lint-errors", "command-not-found") or not situation.step.argv:
        return None
    if not (setting := setting_of(situation)):
        return None
    prefix, line = setting.environment.prefix, situation.failure.command
    found = sources_elsewhere(str(situation.root), str(prefix))
    if not (found := in_effect(found, line, str(situation.cwd), situation.env)):
        return None
    path = shlex.quote(os.pathsep.join(shown(situation, Path(here)) for here in found))
    return Fix(
        say("drift.use_own_source", path=path, other=next(iter(found.values()))),
        persists=lambda failure: False,  # whatever fails now, it is this worktree's own failure
        then=Repeat(with_pythonpath(situation, *map(Path, found))),
        notes=(say("drift.own_environment", path=path),),
    )
