"""What a command printed, from its run's log. Nothing is run again."""

from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines
from detour.diagnose.plain import plain_lines
from detour.host.output import GAP
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.state import find_root
from detour.text import say

CONTEXT = 2  # lines on each side of a match
_FAILURE_BYTES = 20_000


class KeptOutput(NamedTuple):
    run_id: str
    command: str
    exit_code: int | None  # None: it has not ended, or Detour was killed
    data: bytes

    @property
    def is_cut(self) -> bool:
        return GAP in self.data

    def failures(self) -> list[str]:
        failure = Failure(self.data.decode(errors="replace"), self.command, self.exit_code)
        diagnosis = diagnose(failure)
        has_failed = self.exit_code != 0 or diagnosis.hidden
        return cause_lines(failure, diagnosis, _FAILURE_BYTES) if has_failed else []

    def search(self, text: str) -> list[str]:
        """Numbered as by `grep -n`: a match has a colon, and its context a dash."""
        lines, wanted = plain_lines(self.data.decode(errors="replace"))[0], text.casefold()
        matches = {at for at, line in enumerate(lines) if wanted in line.casefold()}
        near = {at + step for at in matches for step in range(-CONTEXT, CONTEXT + 1)}
        shown: list[str] = []
        for at in sorted(near.intersection(range(len(lines)))):
            shown += ["--"] if shown and at - 1 not in near else []
            shown.append(f"{at + 1}{':' if at in matches else '-'}{lines[at]}")
        return shown


def kept_output(cwd: str, wanted: str | None) -> KeptOutput:
    """Of the last command of a run, by default the newest run that started one."""
    root = find_root(cwd)
    runs = [find_run(root, wanted)] if wanted else stored_runs(root)
    for run in reversed(runs):
        run.require_readable()
        if found := _last_command(run):
            return found
    raise DetourError(say("status.no_output" if wanted else "status.no_commands"), "NO_OUTPUT")


def _last_command(run: StoredRun) -> KeptOutput | None:
    """Detour's own trial runs of a few tests are passed over."""
    events = run.all("command-start", "command-end")
    starts = [at for at, each in enumerate(events) if each.event == "command-start"]
    if (at := next((at for at in reversed(starts) if not events[at].is_trial), None)) is None:
        return None
    try:
        with open(run.log, "rb") as file:
            data = file.read()
    except OSError:
        data = b""
    end = next((events[later].log_at for later in starts if later > at), len(data))
    if GAP not in data:  # a log that was cut has shrunk, so its offsets no longer hold
        data = data[events[at].log_at : end]
    has_ended = at + 1 < len(events) and events[at + 1].event == "command-end"
    return KeptOutput(
        run.id, events[at].command, events[at + 1].exit_code if has_ended else None, data
    )
