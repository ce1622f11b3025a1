"""After a shell command. Most pass, and then nothing that diagnoses is imported."""

from detour.agents.events import Ran
from detour.agents.news import eventful_runs
from detour.agents.streaks import NOTICED, Streaks
from detour.diagnose.screen import worth_reading
from detour.store.state import find_root, notice_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from detour.text import Message

_CHAINING = "|;&\n"


def after_command(event: Ran, stop_loops: bool) -> dict[str, object] | None:
    root = find_root(event.cwd)
    lines: list[Message] = []
    has_fixed, found = False, None
    if runs := eventful_runs(event, root):
        from detour.agents.relay import relay

        lines, has_fixed, found = relay(event, root, runs)
    is_handled = has_fixed or bool(found)
    if not found and (event.has_failed or (not has_fixed and _may_hide_failure(event))):
        from detour.agents.reading import read_failure

        found = read_failure(event)
    if found:
        from detour.agents.failures import after_failure

        return after_failure(event, root, *found, lines, is_handled, stop_loops)
    _after_success(event, root)
    return event.reply(*lines) if lines else None


def _may_hide_failure(event: Ran) -> bool:
    chain = event.command.replace("&&", "").replace(">&", "").strip()  # these two hide nothing
    if event.exit_code == 0 and not any(mark in chain for mark in _CHAINING):
        return False
    return worth_reading(event.output, event.command)


def _after_success(event: Ran, root: str) -> None:
    streaks = Streaks(root, event.session)
    if event.command.startswith("sleep "):  # whatever it tries next, the agent has waited for
        streaks.end_all()
    streaks.end(event.directory, event.command)
    if Streaks(root, NOTICED).end(event.directory, event.command):
        from detour.agents.reading import notice_place
        from detour.engine.twins import close_passed

        worktree, directory = notice_place(event, root)
        close_passed(worktree, notice_id(event.command, directory))
