"""Notices as the page shows them, and what it may offer to do about each."""

from typing import Literal

from detour.core.kinds import KINDS
from detour.core.redaction import without_escapes
from detour.diagnose.digest import cause_lines
from detour.diagnose.remedies import NextStep
from detour.engine.later_fix import Planned, find_notice, names_of, outlook, plan_of
from detour.engine.next_step import diagnosis_of, headline_of, step_of
from detour.engine.status import may_have_fix, notice_kind, standing_notices
from detour.host.output import GAP
from detour.store.notices import Notice
from detour.text import say
from detour.web.repositories import require_present
from detour.web.wording import Json, clipped, diff_lines, folder_in, translated, typed_in

LOCK_REMOVAL = "lock-removal"
EXCERPT = 1500  # characters of an error in the overview; the rest is fetched on demand
_CAUSE_LINES, _CAUSE_BYTES = 6, 500  # an error within both is its own cause
_GITS_OWN = ("repository", "commit", "conflict")
Offer = Literal["fix", "unlock"] | None


def offer_for(notice: Notice) -> Offer:
    """The page draws its button from this, and the server checks each click against it."""
    kind = KINDS[notice_kind(notice)]
    if kind.destructive or not kind.one_click or not may_have_fix(notice):
        return None
    return "unlock" if kind.detour == LOCK_REMOVAL else "fix"


class Cards:
    """A notice is diagnosed and worded once, however often its neighbours change."""

    def __init__(self) -> None:
        self._known: dict[str, dict[tuple[str, str], Json]] = {}

    def of(self, root: str) -> list[Json]:
        known = self._known.get(root, {})
        cards = self._known[root] = {
            (each.id, each.time): known.get((each.id, each.time)) or _card(each, root)
            for each in standing_notices(root)
        }
        return list(cards.values())


def whole_error(root: str, notice_id: str) -> Json:
    error = without_escapes(find_notice(root, notice_id).plain_error)
    return {"error": error, "has_gap": GAP.decode() in error}


def look_ahead(root: str, notice_id: str) -> Json:
    require_present(root)
    notice = find_notice(root, notice_id)
    fixes, reasons = outlook(root, notice)
    answer = {**_plan(fixes), "reasons": [*map(translated, reasons)]}
    if not fixes or not (offer := offer_for(notice)):
        return answer
    flags = [f"--allow {fix.detour_id}" for fix in fixes if fix.warning and offer == "fix"]
    line = typed_in(notice.cwd, " ".join(["detour fix", notice.id, "--yes", *flags]))
    return answer | {"offer": None if flags else offer, "to_copy": line if flags else None}


def _card(notice: Notice, root: str) -> Json:
    kind, error = notice_kind(notice), without_escapes(notice.plain_error)
    offer = _worth_offering(notice)
    advice, command, _ = NextStep() if offer and not notice.is_declined else step_of(notice)
    if advice and (not notice.is_declined or kind == "unknown"):  # else it begins with a reason
        advice = say("run.next", step=advice)
    is_the_way = offer or (command or "").startswith("detour fix ")
    return {
        "id": notice.id,
        "kind": kind,
        "time": notice.time,
        "repeats": notice.repeats,
        "command": clipped(notice.command),
        "explanation": translated(headline_of(notice, root)),
        "error": _excerpt(error),
        "is_cut": len(error) > EXCERPT,
        "offer": offer,
        "advice": advice and translated(advice),
        "to_copy": command and typed_in(notice.cwd, command),
        "folder": folder_in(root, notice.cwd),
        "cause": _cause(notice, error),
        "run": notice.run_id,
        **_plan(plan_of(notice) if is_the_way else []),
        # To plan any other fix may start the project's own tools, and that takes a click.
        "looks_by_itself": bool(offer_for(notice)) and KINDS[kind].acts_on in _GITS_OWN,
    }


def _worth_offering(notice: Notice) -> Offer:
    """Not what its run found no fix for, nor what --yes would not allow. A lock's owner may end."""
    offer = offer_for(notice)
    is_futile = notice.is_declined or " --allow " in (notice.next_command or "")
    return None if offer == "fix" and is_futile else offer


def _plan(fixes: list[Planned]) -> Json:
    """A click sends back the name of as much as was shown."""
    brief, whole = names_of(fixes)
    return {"fixes": [*map(_planned, fixes)], "plan": brief, "plan_with_changes": whole}


def _planned(fix: Planned) -> Json:
    lines, left_out = diff_lines(fix.preview)
    return {
        "detour": fix.detour_id,
        "summary": translated(fix.summary),
        "warning": fix.warning and translated(fix.warning),
        "diff": lines,
        "lines_left_out": left_out,
    }


def _cause(notice: Notice, error: str) -> str:
    """The lines that a hand-off would quote."""
    whole = error.rstrip()
    if len(whole) <= _CAUSE_BYTES and whole.count("\n") < _CAUSE_LINES:
        return whole
    lines = cause_lines(notice.failure, diagnosis_of(notice), _CAUSE_BYTES)
    return without_escapes("\n".join(lines)) or _excerpt(whole)


def _excerpt(error: str) -> str:
    """Its end, from the start of a line unless that would leave little."""
    if len(error) <= EXCERPT:
        return error
    end = error[-EXCERPT:]
    return end[end.find("\n", 0, EXCERPT // 2) + 1 :]
