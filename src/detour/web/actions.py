"""What a click does. Consent is checked here, whatever the page chose to show."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from detour.core.errors import DetourError
from detour.engine import status
from detour.engine.later_fix import Fixed, find_notice, fix_notice
from detour.engine.options import Options
from detour.engine.repair.handoff import outcome_line
from detour.engine.undo import undo_run, what_was_put_back
from detour.host.file_locks import BusyError
from detour.host.process import Streams
from detour.merge.summary import stacked
from detour.store import notices
from detour.store.history import find_run
from detour.text import Message, say
from detour.web.notices import LOCK_REMOVAL, offer_for
from detour.web.repositories import require_present
from detour.web.wording import Json, translated


class Fixer:
    """Knows which notices it is fixing, so that every tab can show it."""

    def __init__(self) -> None:
        self.under_way: dict[tuple[str, str], object] = {}

    def fix(
        self,
        root: str,
        notice_id: str,
        shown_kind: str,
        is_confirmed: bool,
        shown_time: object = None,
        shown_plan: str | None = None,
    ) -> Json:
        notice = find_notice(root, notice_id)
        if notice.kind != shown_kind or shown_time not in (None, notice.time):
            raise DetourError(say("fix.notice_changed", notice=notice.id), "NOTICE_CHANGED")
        options = _consent(notice, is_confirmed)
        require_present(root)
        with self._claiming(root, notice.id):
            fixed = fix_notice(notice.id, root, options, kind=shown_kind, plan=shown_plan)
        if fixed.outdated:
            raise DetourError(fixed.outdated, "NOTICE_OUTDATED")
        if not fixed.applied:
            if (why := _why_not(fixed, notice.kind)).key == "fix.other_plan":
                raise DetourError(why, "PLAN_CHANGED")
            raise DetourError(say("page.not_fixed", why=why), "NOT_FIXED")
        done = [record.summary for record in fixed.run.detours if record.outcome == "verified"]
        key = "page.fixed" if fixed.is_whole else "page.partly_fixed"
        said = [say(key, name=os.path.basename(root), what=done), *fixed.remarks, *fixed.twins]
        return {"message": translated(stacked(said)), "has_warnings": bool(fixed.remarks)}

    @contextlib.contextmanager
    def _claiming(self, root: str, notice_id: str) -> Iterator[None]:
        claim = object()
        if self.under_way.setdefault((root, notice_id), claim) is not claim:
            raise BusyError(say("page.being_fixed"), "BEING_FIXED")
        try:
            yield
        finally:
            del self.under_way[root, notice_id]


def _consent(notice: notices.Notice, is_confirmed: bool) -> Options:
    offer, click = offer_for(notice), Options(yes=True, streams=Streams(shown=False))
    if offer == "fix":
        return click
    if offer != "unlock":
        raise DetourError(say("page.not_one_click"), "NOT_ONE_CLICK")
    if not is_confirmed:
        raise DetourError(say("page.lock_unconfirmed"), "NEEDS_CONFIRMATION")
    return click._replace(allow=frozenset({LOCK_REMOVAL}))


def _why_not(fixed: Fixed, kind: str) -> Message:
    """The first detour that did not succeed; the run's timeline has any others."""
    for record in fixed.run.detours:
        if record.outcome == "declined" and record.detail:
            return record.detail
        if record.outcome not in ("verified", "handed-off"):
            return outcome_line(record)
    return say(f"kinds.{kind}.next")


def undo(root: str, run_id: str) -> Json:
    require_present(root)
    result = undo_run(run_id, root)
    restored = what_was_put_back(result, root)
    if not result.complete:
        message = say("page.not_undone", why=result.left[0], count=len(result.left))
        raise DetourError(stacked([message, *restored, *result.notes]), "UNDO_INCOMPLETE")
    said = [say("page.undone", detours=result.undone), *restored, *result.notes]
    return {"message": translated(stacked(said)), "has_warnings": bool(result.notes)}


def dismiss_notices(root: str, ids: list[str], shown_times: Mapping[str, str]) -> Json:
    """Works for a repository that is gone, whose notices would otherwise stay for ever.

    A command that has failed again keeps its notice's id, and that error has not been seen yet.
    """
    asked = (notice for notice in notices.open_notices(root) if notice.id in ids)
    closed = [notice.id for notice in asked if shown_times.get(notice.id) in (None, notice.time)]
    for name in closed:
        notices.close(root, name)
    return {"dismissed": closed}


def dismiss_crash(root: str, run_id: str) -> Json:
    require_present(root)
    return {"dismissed": status.dismiss(root, find_run(root, run_id).id)}
