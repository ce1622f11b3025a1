"""Runs as the page shows them: a line each in the overview, and the rest on demand."""

import contextvars
import os
import shlex
from functools import lru_cache

from detour.core.redaction import without_escapes
from detour.engine.crashes import interruption
from detour.engine.timeline import FixView, UnitView, view_of
from detour.host.output import size_of
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.journal import JOURNAL
from detour.text import PACKAGES, use_language
from detour.web.wording import MAX_COMMAND, Json, short_path, translated, typed_in

MAX_LOG = 256 * 1024  # bytes, from the end
MAX_DIFF_LINES = 2000
_MAX_LINE = 2000


def runs_of(root: str, limit: int) -> Json:
    """The newest runs, and any older one that is still live or interrupted."""
    every, unfinished = stored_runs(root), stored_runs(root, "open")
    shown = {run.id: run for run in (*every[-limit:], *unfinished)}
    lines = (_line(shown[name].folder, root, _revision(shown[name])) for name in sorted(shown))
    crashes = (_crash(run.folder, root, _revision(run)) for run in unfinished if run.is_interrupted)
    return {
        "runs": [line for line in lines if line][::-1],
        "has_more": len(every) > len(shown),
        "crashes": [crash for crash in crashes if crash][::-1],
    }


def timeline(root: str, run_id: str) -> Json:
    run = find_run(root, run_id)
    run.require_readable()

    def units_in(language: str) -> list[UnitView]:
        use_language(language)  # a view holds finished text
        return view_of(run, root).units

    views = {each: contextvars.copy_context().run(units_in, each) for each in PACKAGES}
    units = zip(*views.values(), strict=True)
    return {"units": [_unit(dict(zip(views, unit, strict=True))) for unit in units]}


def log_of(root: str, run_id: str) -> Json:
    run = find_run(root, run_id)
    text, is_cut = without_escapes(run.last_output(MAX_LOG)), size_of(run.log) > MAX_LOG
    # A progress bar redraws its line, and only the last drawing was left on the screen.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    whole_lines = lines[1:] if is_cut and len(lines) > 2 else lines
    return {"text": "\n".join(whole_lines), "is_cut": is_cut, "path": short_path(run.log)}


def _revision(run: StoredRun) -> str:
    """A journal only grows, so a run that has the same revision need not be read again."""
    return f"{size_of(os.path.join(run.folder, JOURNAL))}-{run.is_alive:d}"


@lru_cache(maxsize=8192)
def _line(folder: str, root: str, revision: str) -> Json | None:
    run = StoredRun(folder)
    if not run.events and not run.is_newer:
        return None  # it is only just starting, or is being pruned
    view = view_of(run, root)
    fixes = [fix for unit in view.units for fix in unit.fixes]
    kept = [fix.detour_id for fix in fixes if fix.outcome in ("verified", "stopped-short")]
    is_undone = not kept and any(fix.outcome == "undone" for fix in fixes)
    return {
        "id": run.id,
        "revision": revision,
        "command": view.command[:MAX_COMMAND],
        "status": "undone" if is_undone and view.status != "running" else view.status,
        "started_at": view.started_at,
        "ended_at": None if view.status == "running" else run.last("run-end").time or None,
        "detours": list(dict.fromkeys(kept)),
    }


@lru_cache(maxsize=512)
def _crash(folder: str, root: str, _revision: str) -> Json | None:
    run = StoredRun(folder)
    if (report := interruption(run, root)) is None:
        return None
    resume = typed_in(root, shlex.join(("detour", "resume", report.run_id)))
    return {
        "id": report.run_id,
        "unit": report.unit_id[:MAX_COMMAND],
        "pid": report.pid,
        "started_at": report.started_at,
        "cause": translated(report.cause),
        "last_output": report.last_output,
        "half_applied": report.half_applied,
        "resume": resume if report.can_resume else None,
    }


def _unit(versions: dict[str, UnitView]) -> Json:
    unit = versions["en"]
    fixes = zip(*(each.fixes for each in versions.values()), strict=True)
    return {
        "type": unit.unit_type,
        "id": unit.unit_id,
        "command": unit.command,
        "status": unit.status,
        "summary": {language: each.summary for language, each in versions.items()},
        "fixes": [_fix(dict(zip(versions, fix, strict=True))) for fix in fixes],
    }


def _fix(versions: dict[str, FixView]) -> Json:
    fix = versions["en"]
    lines = fix.diff.removesuffix("\n").split("\n") if fix.diff else []
    return {
        "detour": fix.detour_id,
        "outcome": fix.outcome,
        "summary": {language: each.summary for language, each in versions.items()},
        "detail": {language: each.detail for language, each in versions.items()},
        "diff": [line[:_MAX_LINE] for line in lines[:MAX_DIFF_LINES]],
        "lines_left_out": max(0, len(lines) - MAX_DIFF_LINES),
        "can_undo": fix.can_undo,
    }
