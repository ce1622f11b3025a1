"""Git adds no word of its own when a hook stops a commit, so that is known by what is absent."""

import re

from detour.diagnose.transcript import Clue, Transcript

_GITS_OWN = (
    *("hint: ", "Aborting commit", "On branch", "usage: ", "The following paths"),
    *("Hinweis: ", "Commit aufgrund", "Die folgenden Pfade"),
)
_SUMMARY = r"\[.+ [0-9a-f]{4,}\] | ?(?:\d+ \w+ \w+|\w+ mode|rename|copy|rewrite|mode change|Date:)"
_ONLY_LOOKS = frozenset({"--dry-run", "--short", "--porcelain", "--help"})
QUIET = r"-[a-z]*q[a-z]*|--quiet"


def hook_stopped_commit(out: Transcript, clues: list[Clue]) -> bool:
    if any(clue.finding.tool == "git" or clue.kind != "unknown" for clue in clues):
        return False
    line = [each for each in out.commands if each.program != "cd"]
    tailed = len(line) > 1 and line[-1].program == "tail" and line[-2].then == "|"
    if not tailed and out.failure.exit_code != 1:
        return False
    runs = [each.git_arguments for each in (line[:-1] if tailed else line)]
    while runs and runs[0][:1] == ("add",):
        del runs[0]
    verbs = [run[:1] for run in runs]
    pushes = not tailed and verbs == [("commit",), ("push",)]
    if verbs != [("commit",)] and not pushes:
        return False
    if not _ONLY_LOOKS.isdisjoint(runs[0]) or not any(out.lines):
        return False
    if any(each.startswith(_GITS_OWN) for each in out.lines):
        return False
    # There the exit status is another command's.
    return _lacks_summary(out, runs[0]) if tailed or pushes else True


def _lacks_summary(out: Transcript, commit: tuple[str, ...]) -> bool:
    """A commit that worked ends with its summary, so even `tail` shows a part of that."""
    quiet = any(re.fullmatch(QUIET, word) for word in commit)
    return not quiet and not any(map(re.compile(_SUMMARY).match, out.lines))
