"""A sync moves the files in a run of its own, so that one that was cut short can be taken back."""

from pathlib import Path

from detour.core.errors import DetourError
from detour.engine.crashes import half_applied
from detour.engine.options import Options
from detour.engine.recorded_change import apply_whole
from detour.engine.run import Run
from detour.engine.status import dismiss
from detour.fix.git.rebase import MoveBranch
from detour.git.calls import git_dir, resolve
from detour.git.index import free_abandoned_lock
from detour.host.files import read_if_present
from detour.merge.summary import stacked
from detour.store import journal
from detour.store.history import stored_runs
from detour.text import Message, say


class RecordedMoves:
    """The marker names the run, and the commit that the branch is moving from."""

    def __init__(self, root: Path, marker: Path) -> None:
        self.root, self.marker = root, marker
        self.remarks: list[Message] = []

    def make(self, move: MoveBranch) -> None:
        run = Run(self.root, Options())
        self.marker.write_text(f"{run.id} {move.old}")
        with run.recording(command="detour sync"), run.unit("sync", move.branch) as unit:
            try:
                checkpoint = apply_whole(run, [move], "sync")
            except DetourError as refusal:
                unit.end("FAILED", summary=str(refusal))
                raise
            self.remarks += checkpoint.remarks
            checkpoint.retire(checkpoint.entries)  # it is no fix, so `detour undo` passes it by
            journal.clear_fixed_marker(str(checkpoint.folder.parent))
        self.marker.unlink()

    def with_remarks(self, note: Message) -> Message:
        return stacked([note, *self.remarks])

    def take_back_unfinished(self) -> None:
        """Half of someone's commits would otherwise pass for uncommitted work."""
        if (marked := read_if_present(self.marker)) is None:
            return
        free_abandoned_lock(git_dir(self.root))
        name, _, old = marked.decode(errors="replace").partition(" ")
        for run in (run for run in stored_runs(str(self.root)) if run.id == name):
            with run.amending():
                for checkpoint in half_applied(run, str(self.root)):
                    if str(resolve(self.root, "HEAD")) != old:  # it got there, or was left behind
                        checkpoint.retire(checkpoint.entries)
                    elif left := checkpoint.reverse("rolled-back"):
                        raise DetourError(stacked([say("sync.half_done"), *left]), "NOT_INTEGRATED")
                    self.remarks += checkpoint.remarks
            if run.is_interrupted:
                dismiss(str(self.root), run.id)
        self.marker.unlink()
