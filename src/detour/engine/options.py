"""What the user allowed for a run, and how the engine reaches them."""

from collections.abc import Callable
from typing import NamedTuple

from detour.core.model import Argv
from detour.host.process import Streams
from detour.text import Message


class Question(NamedTuple):
    """Consent that a door should ask a person for."""

    detour_id: str
    summary: Message
    preview: str = ""
    warning: Message | None = None


def _ignore(_message: Message) -> None:
    pass


class Options(NamedTuple):
    yes: bool = False
    allow: frozenset[str] = frozenset()
    dry_run: bool = False
    fail_on_fix: bool = False
    merge_check: Argv = ()
    streams: Streams = Streams()
    ask: Callable[[Question], bool | None] | None = None  # None: nobody is there, or answers
    tell: Callable[[Message], None] = _ignore
    session: str | None = None  # by default DETOUR_SESSION

    def consent(self, question: Question, *names: str) -> bool | None:
        """The answer to a `confirm`; None if there is nobody to ask."""
        from detour.core.consent import Need, is_given

        need = Need.OWN_YES if question.warning else Need.YES
        if is_given(need, (question.detour_id, *names), self.yes, self.allow):
            return True
        return self.ask(question) if self.ask else None
