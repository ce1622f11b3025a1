"""Around an agent's own edit: the second failure in a row on one file gets other advice."""

import os

from detour.agents.events import Edit
from detour.agents.streaks import Streak, Streaks, note_fired
from detour.store.state import find_root


def at_edit(event: Edit) -> dict[str, object] | None:
    """An edit that is only known to begin counts as failed until it is known to have ended."""
    root = find_root(event.cwd)
    streaks, stuck = Streaks(root, event.session), []
    for path in event.paths:
        if event.failed is False:
            streaks.end(path)
        elif streaks.end(path):
            stuck.append(os.path.relpath(path, os.path.realpath(event.cwd)))
        else:
            streaks.write(Streak(), path)
            if event.failed:
                note_fired(root, event.agent.name)
    if not stuck:
        return None
    from detour.agents.advice import quotable
    from detour.text import say

    key = "agents.write_whole" if event.failed else "agents.write_whole_next"
    return event.reply(say(key, files=[quotable(name) for name in stuck[:5]]))
