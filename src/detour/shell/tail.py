"""Behind `2>&1 | tail`: how much its reader gets, and the causes that are cut off."""

import contextlib
import os
import re
import stat
from collections.abc import Sequence

from detour.core.model import Diagnosis, Failure, Finding
from detour.core.tools import tool
from detour.diagnose.digest import cause_lines
from detour.diagnose.plain import plain_lines
from detour.text import Message, say

_USUAL = 10
_MOST_CAUSES, _BYTES = 2, 600
_TELLING = 25  # characters of a message, which a runner's summary may shorten


def lines_kept(shell: int) -> int | None:
    """By the `tail` that reads all our output and writes to the shell's own. It takes Linux."""
    own = os.fstat(2)
    if not stat.S_ISFIFO(own.st_mode) or not os.path.samestat(own, os.fstat(1)):
        return None
    import psutil

    with contextlib.suppress(psutil.Error, OSError):
        for child in psutil.Process(shell).children():
            if child.name() == "tail" and os.path.samestat(own, _stream(child.pid, 0)):
                outlet = _stream(child.pid, 1)
                is_read = any(os.path.samestat(outlet, _stream(shell, each)) for each in (1, 2))
                return count_in(child.cmdline()[1:]) if is_read else None
    return None


def _stream(pid: int, number: int) -> os.stat_result:
    return os.stat(f"/proc/{pid}/fd/{number}")


def count_in(options: Sequence[str]) -> int | None:
    if not options:
        return _USUAL
    count = re.fullmatch(r"(?:-n ?-?|--lines[= ]|-)([0-9]{1,9})", " ".join(options))
    return int(count[1]) if count else None


def cut_off(failure: Failure, diagnosis: Diagnosis, kept: int, cwd: str) -> list[Message]:
    """Nothing if the first cause shows: what follows from it can wait."""
    lines = plain_lines(failure.output.removesuffix("\n"))[0]
    causes = [each for each in diagnosis.findings if not tool(each.tool).is_vague]
    seen = "\n".join(lines[-kept:] if kept > 0 else ())
    if len(lines) <= kept or not causes or _shows(causes[0], seen):
        return []
    hidden = tuple(
        each._replace(path=each.path.removeprefix(f"{cwd}/"))
        for each in causes
        if not _shows(each, seen)
    )
    said = cause_lines(failure._replace(output=""), diagnosis._replace(findings=hidden), _BYTES)
    more = [say("near.more_cut_off")] * (len(said) > _MOST_CAUSES)
    return [*(say("near.cut_off", cause=each) for each in said[:_MOST_CAUSES]), *more]


def _shows(finding: Finding, seen: str) -> bool:
    has_words = finding.message[:_TELLING] in " ".join(seen.split())
    return has_words and (not finding.line or os.path.basename(finding.path) in seen)
