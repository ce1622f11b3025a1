"""After a failed command: leave a notice, count the repeat, and word the reply."""

import contextlib

from detour.agents import advice, loops
from detour.agents.events import Ran
from detour.agents.reading import notice_place
from detour.agents.streaks import NOTICED, Streak, Streaks, note_fired
from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure
from detour.core.shell import commands
from detour.store import notices
from detour.text import say


def after_failure(
    event: Ran, root: str, failure: Failure, diagnosis: Diagnosis, stop_loops: bool
) -> dict[str, object] | None:
    has_spoken = any(command.program == "detour" for command in commands(event.command))
    stops = stop_loops and event.agent.can_stop
    worktree, directory = notice_place(event, root)
    notice, loop = None, []
    with contextlib.suppress(OSError, DetourError):  # advice is worth giving with no state too
        if advice.deserves_notice(diagnosis) and not has_spoken:
            kind, findings = diagnosis.kind, diagnosis.findings
            notice = notices.leave(worktree, directory, failure, kind, findings).id
            Streaks(root, NOTICED).write(Streak(), event.directory, event.command)
        loop = loops.count(event, root, failure, diagnosis, restart=stops)
        note_fired(root, event.agent.name)
    lines = [say("agents.hidden")] if diagnosis.hidden else []
    if not has_spoken:
        lines += advice.advise(diagnosis, notice, None if worktree == root else directory)
    if not lines and not loop:
        return None
    reply = event.reply(*lines, *loop)
    if loop and stops:
        reply |= {"continue": False, "stopReason": str(say("agents.stopped", loop=loop[0]))}
    return reply
