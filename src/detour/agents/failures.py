"""After a failed command: leave a notice, count the repeat, and word the reply."""

import contextlib

from detour.agents import advice, loops
from detour.agents.events import Ran
from detour.agents.reading import notice_place
from detour.agents.streaks import NOTICED, STOP, Streak, Streaks, note_fired
from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure
from detour.core.shell import commands
from detour.engine.next_step import next_step
from detour.store import notices
from detour.text import Message, say


def after_failure(
    event: Ran,
    root: str,
    failure: Failure,
    diagnosis: Diagnosis,
    lines: list[Message],
    is_handled: bool,
    stop_loops: bool,
) -> dict[str, object] | None:
    """`is_handled`: Detour was inside the command, and `lines` hold what there is to add."""
    is_handled = is_handled or any(each.program == "detour" for each in commands(event.command))
    agent, stops = event.agent, stop_loops and bool(event.agent.stop_events)
    worktree, directory = notice_place(event, root)
    step, loop = next_step(failure, diagnosis, event.directory), []
    with contextlib.suppress(OSError, DetourError):  # advice is worth giving with no state too
        if advice.deserves_notice(diagnosis, step) and not is_handled:
            kind, findings = diagnosis.kind, diagnosis.findings
            notice = notices.leave(worktree, directory, failure, kind, findings).id
            step = step if step.is_sure else next_step(failure, diagnosis, event.directory, notice)
            Streaks(root, NOTICED).write(Streak(), event.directory, event.command)
        loop = loops.count(event, root, failure, diagnosis, restart=stops)
        note_fired(root, agent.name)
    if diagnosis.kind == "sandbox-denied" and agent.escalation:
        lines = [*lines, say(agent.escalation)]
    elif not is_handled:
        elsewhere = None if worktree == root else directory
        said = advice.advise(failure, diagnosis, step, event.directory, elsewhere)
        lines = [*lines, *advice.unseen(failure, diagnosis, event.shown), *said]
    if not lines and not loop:
        return None
    reply = event.reply(*lines, *loop)
    if loop and stops:
        reason = str(say("agents.stopped", loop=loop[0]))
        if event.name in agent.stop_events:
            return reply | {"continue": False, "stopReason": reason}
        Streaks(root, event.session).write(Streak(reason), STOP)
    return reply
