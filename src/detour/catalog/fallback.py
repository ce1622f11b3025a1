"""Generic iteration: give a failure that no detour can fix to the project's own agent."""

from detour.core.errors import DetourError
from detour.core.model import command_line
from detour.core.weakened_tests import is_test_file, weakened
from detour.fix.foreign import RunForeign
from detour.fix.proposal import Detour, Fix, Proposal, Repeat, Situation
from detour.store.checkpoint import FileChange
from detour.text import Message, say

ID = "fallback"


def with_handoff(handoff: str) -> Detour:
    def propose(situation: Situation) -> Proposal:
        agent, stdin = situation.config.fallback_agent, f"{handoff}\n".encode(errors="replace")
        return Fix(
            say("custom.ask_agent", command=command_line(agent)),
            (RunForeign(agent, situation.root, None, situation.env, stdin, review),),
            persists=lambda _: True,  # only a step that passes shows that the changes are good
            then=Repeat(situation.step, may_differ=True),
            together=True,
        )

    return Detour(ID, lambda _: True, propose, "auto")


def review(changes: list[FileChange]) -> list[Message]:
    if files := weakened(changes):
        raise DetourError(say("custom.weakened_tests", files=files), "FIX_REFUSED")
    edited = [name for name, before, _ in changes if before is not None and is_test_file(name)]
    return [say("custom.edited_tests", files=edited)] * bool(edited)
