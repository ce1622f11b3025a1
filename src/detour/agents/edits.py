"""After an agent's own edit: the second failure in a row on one file gets other advice."""

import os

from detour.agents.events import Edit
from detour.agents.streaks import Streak, Streaks, note_fired
from detour.store.state import find_root
from detour.text import say


def after_edit(event: Edit) -> dict[str, object] | None:
    root = find_root(event.cwd)
    streaks, stuck = Streaks(root, event.session), []
    for path in event.paths:
        if not event.failed:
            streaks.end(path)
        elif streaks.read(path):
            streaks.end(path)
            stuck.append(os.path.relpath(path, os.path.realpath(event.cwd)))
        else:
            streaks.write(Streak(), path)
            note_fired(root, event.agent.name)
    if not stuck:
        return None
    from detour.agents.advice import quotable

    return event.reply(say("agents.write_whole", files=[quotable(name) for name in stuck[:5]]))
