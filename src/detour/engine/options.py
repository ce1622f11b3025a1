"""What the user allowed for a run, and how the engine reaches them."""

from collections.abc import Callable

from detour.core.model import Argv
from detour.host.process import Streams
from detour.light import TYPE_CHECKING, NamedTuple
from detour.text import Message

if TYPE_CHECKING:
    from detour.core.config import UserConfig
else:
    UserConfig = object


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
    standing: Callable[[], UserConfig] | None = None  # a run sets it

    def consent(self, question: Question, *names: str) -> bool | None:
        """The answer to a `confirm`; None if there is nobody to ask."""
        from detour.core.config import removes_lock
        from detour.core.consent import Need, is_given

        need = Need.OWN_YES if question.warning else Need.YES
        names = (question.detour_id, *names)
        if is_given(need, names, self.yes, self.allow):
            return True
        if self.standing and not any(map(removes_lock, names)):
            user = self.standing()
            if is_given(need, names, user.yes, user.allow):
                return True
        return self.ask(question) if self.ask else None
