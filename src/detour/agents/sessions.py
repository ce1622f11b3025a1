"""At the start of an agent's session, report the runs that were interrupted."""

from detour.agents.events import SessionStart
from detour.store.state import find_root, names_in, state_folders
from detour.text import say

MAX_REPORTED = 5


def at_start(event: SessionStart) -> dict[str, object] | None:
    if not any(names_in(f"{state}/open") for state in state_folders(find_root(event.cwd))):
        return None
    from detour.agents.advice import quotable
    from detour.engine.status import status

    runs = status(event.cwd).interrupted
    if not runs:
        return None
    # A crash's last output and its exception's text stay out: they are a command's words.
    lines = [
        say(
            "agents.interrupted",
            run=run.run_id,
            unit=quotable(f"{run.unit_type} {run.unit_id}"),
            started_at=run.started_at,
            half=say("agents.half_applied") if run.half_applied else "",
            next=say("agents.resume", run=run.run_id) if run.can_resume else "",
        )
        for run in runs[-MAX_REPORTED:]
    ]
    summary = say("agents.see_status", count=len(runs))
    return event.reply(*lines, summary) | {"systemMessage": f"detour: {summary}"}
