"""What is going on in a worktree: live runs, interrupted runs and notices."""

from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.tools import repairable_kinds
from detour.engine.crashes import Interruption, current_unit, interruption
from detour.engine.next_step import diagnosis_of, step_of
from detour.store import journal, notices
from detour.store.history import StoredRun, stored_runs
from detour.store.notices import Notice
from detour.store.state import find_root
from detour.text import Message, recall, say


class Running(NamedTuple):
    run_id: str
    unit_type: str
    unit_id: str
    pid: int | None
    started_at: str
    log: str

    @property
    def message(self) -> Message:
        return say("status.running", **self._asdict())


class Status(NamedTuple):
    running: list[Running]
    interrupted: list[Interruption]
    notices: list[Notice]

    def as_json(self) -> dict[str, object]:
        return {
            "running": [run._asdict() | {"message": str(run.message)} for run in self.running],
            "interrupted": [run.as_json() for run in self.interrupted],
            "notices": [notice_json(notice) for notice in self.notices],
        }


def status(cwd: str) -> Status:
    root = find_root(cwd)
    runs = stored_runs(root, "open")
    return Status(
        [_running(run) for run in runs if run.is_alive],
        list(filter(None, (interruption(run, root) for run in runs))),
        standing_notices(root),
    )


def standing_notices(root: str) -> list[Notice]:
    """Less those of a conflict that has since been finished or aborted, by whatever command."""
    return [each for each in notices.open_notices(root) if not _is_past_conflict(each, root)]


def _is_past_conflict(notice: Notice, root: str) -> bool:
    kind = KINDS.get(notice.kind)
    scene = notices.scene_of(root, notice) if kind and kind.acts_on == "conflict" else None
    stops = [each for each in scene.checkouts if each.conflicts] if scene else []
    return bool(stops) and all(each.has_moved_on() for each in stops)


def dismiss(cwd: str, wanted: str) -> list[str]:
    """Forget a notice or an interrupted run, or with "all", every one. Returns their ids."""
    root = find_root(cwd)
    runs = {run.id: run for run in stored_runs(root, "open") if run.is_interrupted}
    names = [*runs, *(notice.id for notice in notices.open_notices(root))]
    if wanted != "all":
        names = [name for name in names if name.startswith(wanted) or name.endswith(wanted)]
        if len(names) != 1:
            raise DetourError(say("status.no_such_item", name=wanted), "NO_SUCH_NOTICE")
    for name in names:
        if name in runs:
            with runs[name].amending():
                runs[name].write("dismissed")
                journal.clear_open_marker(runs[name].folder)
        else:
            notices.close(root, name)
    return names


def notice_kind(notice: Notice) -> str:
    return diagnosis_of(notice).kind


def may_have_fix(notice: Notice) -> bool:
    """As `explain` and the hook would say of its output."""
    kind = KINDS[notice_kind(notice)]
    known = (finding for finding in notice.findings if finding.kind in KINDS)
    has_own = kind.detour and kind.acts_on != "code"
    return bool(notice.detour_id or has_own or repairable_kinds(known))


def notice_json(notice: Notice) -> dict[str, object]:
    shown = {key: value for key, value in notice._asdict().items() if key != "findings"}
    shown["advice"] = notice.advice and recall(notice.advice)
    shown["fixes"] = [
        fix | {key: recall(fix[key]) for key in ("summary", "warning") if fix.get(key)}
        for fix in notice.fixes
    ]
    step = step_of(notice)
    return shown | {
        "explanation": str(say(f"kinds.{notice_kind(notice)}")),
        "next_step": step.advice and str(step.advice),
        "next_command": step.command,
    }


def _running(run: StoredRun) -> Running:
    unit, pid = current_unit(run), run.last("run-start", "run-resume").pid
    return Running(run.id, unit.unit_type, unit.unit_id, pid, unit.time, run.log)
