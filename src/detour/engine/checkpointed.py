"""Apply a fix under a checkpoint. Every change that Detour makes passes through here."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.redaction import ends
from detour.core.shell import contains_force_push
from detour.engine.run import Run
from detour.fix.action import Action, commands_of, preview_of
from detour.fix.proposal import Ending, Fix
from detour.store.checkpoint import Checkpoint
from detour.text import say

_KEPT_PREVIEW = 64 * 1024  # characters


def forces_push(fix: Fix) -> bool:
    commands = [argv for action in (*fix.actions, *fix.afterwards) for argv in commands_of(action)]
    return any(map(contains_force_push, commands + ([fix.retry.argv] if fix.retry else [])))


def preview(fix: Fix, root: Path) -> str:
    retry = [f"$ {fix.retry.command}\n"] if fix.retry else []
    before, after = ([preview_of(a, root) for a in part] for part in (fix.actions, fix.afterwards))
    return "".join(text.removesuffix("\n") + "\n" for text in (*before, *retry, *after) if text)


def kept_preview(shown: str) -> str:
    return ends(shown, _KEPT_PREVIEW, 1000, "\n[...]\n")


def later_preview(fix: Fix, root: Path) -> str:
    """What `detour fix` would do, which repeats no command."""
    return kept_preview(preview(fix._replace(then=Ending.LEFT), root))


def new_checkpoint(run: Run, detour_id: str, together: bool) -> Checkpoint:
    if run.journal.folder is None:
        raise run.journal.problem or AssertionError("a journal has a folder or a problem")
    if not Path(run.journal.folder).is_dir():
        raise DetourError(say("system.state_deleted", path=run.journal.folder), "NO_STATE")
    with _as_refusal():
        return Checkpoint.create(run.journal.folder, Path(run.root), detour_id, together)


def apply(actions: Iterable[Action], checkpoint: Checkpoint) -> None:
    with _as_refusal():
        for action in actions:
            action.apply(checkpoint)


@contextlib.contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = say("system.cannot_write", path=error.filename or ".", error=error.strerror)
        raise DetourError(message, "WRITE_FAILED") from error
