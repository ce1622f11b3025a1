"""Advice: a check generates a file, and finds that it differs from the one in the project."""

import re
import shlex

from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.git.calls import git
from detour.text import Message, say

_ASKS_GIT = re.compile(
    r"git\b.{0,40} (?:diff|status)|^diff --git |^ M \S|\| +\d+ [+-]+$", re.MULTILINE
)
_COMPARED = re.compile(
    r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)|^(?:Files )?(\S+) (?:and )?(\S+) differ\b"
)
_SCRATCH = re.compile(r"-$|/dev/|/proc/|/tmp/|/var/folders/")
_MOST_NAMED = 5
_CLOCK_TICK = 0.02  # seconds by which a file's time may lag


def stale_generated(situation: Situation, began: float) -> Message | None:
    """`began` is when the command started; 0 if that is unknown, or a fix has written since."""
    if any(each.test or each.kind != "unknown" for each in situation.findings):
        return None
    output = printed(situation)
    if began and _ASKS_GIT.search(f"{situation.failure.command}\n{output}"):
        listed = git(situation.root, "ls-files", "-z", "--modified").text.split("\0")[:-1]
        paths = (situation.root / name for name in listed)
        fresh = [p for p in paths if p.is_file() and p.stat().st_mtime > began - _CLOCK_TICK]
        if files := [shown(situation, path) for path in fresh][:_MOST_NAMED]:
            return say("drift.regenerated", files=files, command=shlex.join(("git", "add", *files)))
    for row in _COMPARED.findall(output)[:_MOST_NAMED]:
        pair = list(filter(None, row))
        own = [path for path in map(situation.locate, pair) if path]
        if len(own) == 1 and any(
            _SCRATCH.match(each) for each in pair if not situation.locate(each)
        ):
            return say("drift.generated_differs", files=shown(situation, own[0]))
    return None
