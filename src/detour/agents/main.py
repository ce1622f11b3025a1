"""`detour-hook AGENT`: one JSON event on stdin, at most one JSON reply on stdout, always exit 0."""

import gc
import json
import os
import sys

from detour.agents.clients import NAMES, agent_named
from detour.agents.events import Edit, Event, Ran, SessionStart, read_event

STOP_LOOPS, REPAIR = "--stop-loops", "--repair"
MAX_PAYLOAD = 64 * 2**20  # bytes; a larger event is ignored
_LONG_PAYLOAD = 8 * 2**20
_USAGE = f"usage: detour-hook {'|'.join(NAMES)} [{STOP_LOOPS}] < EVENT; see `detour install -h`"


def main() -> None:
    gc.disable()  # nearly all that this short process makes is modules, which stay
    try:
        _serve(sys.argv[1:])
    except BaseException:  # any other status, or a word on stderr, can block the agent's work
        if os.environ.get("DETOUR_DEBUG"):
            import traceback

            traceback.print_exc()
    os._exit(0)  # an orderly shutdown costs milliseconds


def _serve(arguments: list[str]) -> None:
    if os.isatty(0) or "--help" in arguments:
        print(_USAGE, flush=True)
        return
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    while sys.stdin.buffer.read(2**20):  # or the agent would write into a closed pipe
        pass
    if len(data) > MAX_PAYLOAD or not arguments or arguments[0] not in NAMES:
        return
    if len(data) > _LONG_PAYLOAD:
        from detour.agents.long_payload import shortened

        data = shortened(data)
    payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"), strict=False)
    if reply := respond(read_event(agent_named(arguments[0]), payload), arguments):
        print(json.dumps(reply), flush=True)


def respond(event: Event | None, flags: list[str]) -> dict[str, object] | None:
    if isinstance(event, Ran):
        from detour.agents.commands import after_command

        return after_command(event, STOP_LOOPS in flags)
    if isinstance(event, Edit):
        from detour.agents.edits import at_edit

        return (STOP_LOOPS in flags and _awaited_stop(event)) or at_edit(event)
    if isinstance(event, SessionStart):
        from detour.agents.sessions import at_start

        return at_start(event, REPAIR in flags)
    return None


def _awaited_stop(event: Event) -> dict[str, object] | None:
    from detour.agents.streaks import STOP, Streaks
    from detour.store.state import find_root

    streaks = Streaks(find_root(event.cwd), event.session)
    if event.name not in event.agent.stop_events or not (stop := streaks.read(STOP)):
        return None
    streaks.end(STOP)
    return {"continue": False, "stopReason": stop.fingerprint}
