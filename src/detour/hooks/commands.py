"""After a shell command. Most pass, and then nothing that diagnoses is imported."""

from detour.diagnose.screen import worth_reading
from detour.hooks.events import Ran
from detour.hooks.streaks import Streaks
from detour.system.state import find_root, names_in, state_folders

_CHAINING = "|;&\n"


def after_command(event: Ran, stop_loops: bool) -> dict[str, object] | None:
    root = find_root(event.cwd)
    if event.exit_code or _may_hide_failure(event):
        from detour.hooks.reading import read_failure

        if found := read_failure(event):
            from detour.hooks.failures import after_failure

            return after_failure(event, root, *found, stop_loops)
    _after_success(event, root)
    return None


def _may_hide_failure(event: Ran) -> bool:
    if event.exit_code == 0 and not any(mark in event.command for mark in _CHAINING):
        return False
    return worth_reading(event.output, event.command)


def _after_success(event: Ran, root: str) -> None:
    streaks = Streaks(root, event.session)
    if event.command.startswith("sleep "):  # whatever it tries next, the agent has waited for
        streaks.end_all()
    streaks.end(event.directory, event.command)
    if any(names_in(f"{state}/notices") for state in state_folders(root)):
        from detour.system import notices

        notices.close(root, notices.notice_id(event.command, event.directory))
