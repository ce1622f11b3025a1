"""What is missing is there, or locked, but the step ran in the wrong environment."""

import re
import shutil

from detour.catalog import code
from detour.catalog.env.wrong_directory import for_directory
from detour.core.folders import PROGRAM_FOLDERS
from detour.core.model import Finding
from detour.ecosystems.parts import programs
from detour.fix.proposal import Decline, Proposal, Situation
from detour.git.tracked import came_with_clone
from detour.host.project_files import folders_up
from detour.text import say


def propose(situation: Situation) -> Proposal:
    if misplaced := situation.of_kind("wrong-directory"):
        return for_directory(situation, misplaced)
    if missing := [each for each in situation.of_kind("command-not-found") if each.name]:
        return _for_program(situation, missing[0])
    return code.propose("env-fix", situation)


def _for_program(situation: Situation, finding: Finding) -> Proposal:
    """One that is there comes before any install. Only the project's own tools are installed."""
    parts = programs(situation)
    provided = filter(None, (part.provide(share, finding) for part, share in parts))
    if "/" in finding.name:
        return for_directory(situation, [finding]) or next(provided, None)
    if not re.fullmatch(r"\w[\w.+-]{0,100}", finding.name):
        return None
    folders = folders_up(situation.cwd, situation.root)
    for folder in (up / each for up in folders for each in PROGRAM_FOLDERS):
        if shutil.which(folder / finding.name) and came_with_clone(folder.parent):
            reason = say("env.cloned", name=finding.name, path=situation.relative(folder.parent))
            return Decline(reason, needs_person=True)
    present = filter(None, (part.use(share, finding) for part, share in parts))
    of_the_system = Decline(say("env.system_program", name=finding.name), needs_person=True)
    # pnpm and Yarn say the same of a script, which nobody would install.
    otherwise = None if 'Command "' in finding.message else of_the_system
    return next(present, None) or next(provided, otherwise)
