"""One run as the page shows it when it is opened: its steps, its fixes and its log."""

import contextvars

from detour.core.redaction import without_escapes
from detour.engine.resume import command_to_resume
from detour.engine.timeline import FixView, RunView, UnitView, view_of
from detour.host.output import size_of
from detour.store.history import find_run
from detour.text import PACKAGES, say, use_language
from detour.web.wording import Json, diff_lines, short_path, translated, typed_in

MAX_LOG = 256 * 1024  # bytes, from the end


def timeline(root: str, run_id: str) -> Json:
    run = find_run(root, run_id)
    run.require_readable()

    def view_in(language: str) -> RunView:
        use_language(language)  # a view holds finished text
        return view_of(run, root)

    views = {each: contextvars.copy_context().run(view_in, each) for each in PACKAGES}
    units = zip(*(view.units for view in views.values()), strict=True)
    resume = command_to_resume(run)
    damage = say("doctor.damaged_journal", run=run.id, count=run.damaged_lines)
    return {
        "units": [_unit(dict(zip(views, unit, strict=True))) for unit in units],
        "folder": short_path(run.last("run-start").cwd or root),
        "remaining": views["en"].remaining,
        "resume": resume and typed_in(root, resume),
        "damage": translated(damage) if run.damaged_lines else None,
    }


def log_of(root: str, run_id: str) -> Json:
    run = find_run(root, run_id)
    text, is_cut = without_escapes(run.last_output(MAX_LOG)), size_of(run.log) > MAX_LOG
    # A progress bar redraws its line, and only the last drawing was left on the screen.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    whole_lines = lines[1:] if is_cut and len(lines) > 2 else lines
    return {
        "text": "\n".join(whole_lines),
        "is_cut": is_cut,
        "path": short_path(run.log),
        "has_gap": run.log_has_gap,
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
        "exit_code": unit.exit_code,
        "headline": {language: each.headline for language, each in versions.items()},
        "cause": without_escapes("\n".join(unit.cause)),
    }


def _fix(versions: dict[str, FixView]) -> Json:
    fix = versions["en"]
    lines, left_out = diff_lines(fix.diff or fix.preview)
    return {
        "detour": fix.detour_id,
        "outcome": fix.outcome,
        "summary": {language: each.summary for language, each in versions.items()},
        "detail": {language: each.detail for language, each in versions.items()},
        "diff": lines,
        "lines_left_out": left_out,
        "can_undo": fix.can_undo,
        "restored": fix.restored,
        "left": fix.left,
    }
