"""At the start of an agent's session: load the shell functions, and report interrupted runs."""

import os

from detour.agents import news
from detour.agents.events import SessionStart
from detour.store.state import find_root, names_in, state_folders
from detour.text import say

MAX_REPORTED = 5


def at_start(event: SessionStart, repair: bool) -> dict[str, object] | None:
    if repair:
        from detour.agents.repair import load_for_session

        load_for_session(os.environ.get(event.agent.session_file))
    news.start_afresh(event, root := find_root(event.cwd))
    if not any(names_in(f"{state}/open") for state in state_folders(root)):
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
