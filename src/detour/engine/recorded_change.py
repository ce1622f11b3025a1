"""Changes that are not a repair of a failed step, but are journalled and undone like one."""

from collections.abc import Sequence
from pathlib import Path

from detour.core.errors import DetourError
from detour.engine.checkpointed import apply, new_checkpoint
from detour.engine.options import Options
from detour.engine.run import Run
from detour.fix.action import Action
from detour.merge.summary import stacked
from detour.store.checkpoint import Checkpoint
from detour.store.turns import writing
from detour.text import Message, store


def write_files(
    root: Path,
    actions: Sequence[Action],
    *,
    unit_type: str,
    unit_id: str,
    summary: Message,
    session: str | None = None,
) -> str:
    """Apply all of the actions or none. Returns the id of the run."""
    run = Run(root, Options(session=session))
    with run.recording(command=f"{unit_type} {unit_id}"), run.unit(unit_type, unit_id) as unit:
        try:
            with writing(run.root):
                checkpoint = apply_whole(run, actions, unit_type)
        except DetourError as refusal:
            unit.end("FAILED", summary=str(refusal))
            raise
        run.journal.write(
            "detour-end",
            unit_id=unit_id,
            detour_id=unit_type,
            outcome="verified",
            summary=store(summary),
            changed=[change.name for change in checkpoint.changed_files()],
            checkpoint=checkpoint.folder.name,
        )
    return run.id


def apply_whole(run: Run, actions: Sequence[Action], name: str) -> Checkpoint:
    checkpoint = new_checkpoint(run, name, together=True)
    try:
        apply(actions, checkpoint)
    except BaseException as error:
        said = [*checkpoint.reverse("rolled-back"), *checkpoint.remarks]
        if said and isinstance(error, DetourError):
            error.message = stacked(list(dict.fromkeys([error.message, *said])))
        raise
    checkpoint.set_stage("kept")
    return checkpoint
