"""What Detour says after a watched command: only what the command's own output does not."""

import os
from collections.abc import Sequence

from detour.core.config import removes_lock
from detour.core.kinds import KINDS
from detour.engine.commit_gate import must_commit_first
from detour.engine.next_step import diagnosis_of
from detour.engine.repair.handoff import outcome_line
from detour.engine.results import DetourRecord, StepResult
from detour.shell import tail
from detour.store.notices import open_notices
from detour.store.state import find_root
from detour.text import Message, say

_MOST_FILES = 20
# Reasons that come to "there is no fix", which a failure with no word from Detour says as well.
_NO_NEWS = {"imports.unknown", "lint.no_fixer", "lint.none_safe", "run.would_repeat"}
_NO_NEWS |= {"types.no_evidence", "types.real_errors", "fixtures.unknown"}
_TELL_THE_CAUSE = ("near.error_page", "near.hidden")


def kept(step: StepResult) -> list[DetourRecord]:
    return [each for each in step.detours if each.outcome == "verified" or each.changed]


def fix_line(record: DetourRecord) -> Message:
    detour, summary, changed = record.routing.detour_id, record.summary, record.changed
    if not changed:  # a bare summary, such as "commit again", would read as advice
        return say("outcomes.verified", detour=detour, summary=summary)
    files = [*changed[:_MOST_FILES], *["..."] * (len(changed) > _MOST_FILES)]
    return say("shell.changed", detour=detour, files=files, summary=summary)


def lines(step: StepResult) -> list[Message]:
    """The fixes come last, where `| tail` keeps them."""
    others = [each for each in step.detours if each.outcome not in ("verified", "handed-off")]
    others = [each for each in others if not each.detail or _is_news(each.detail)]
    said = [*map(outcome_line, others), *filter(_is_news, step.notes)]
    if following := _next_step(step, bool(others)):
        said.append(say("run.next", step=following))
    return [*dict.fromkeys(said), *map(fix_line, kept(step))]


def past_the_pipe(
    step: StepResult, said: Sequence[Message], shell: int
) -> tuple[list[Message], bool]:
    """What the reader must get, and may not if a filter follows the command.

    Then whether it replaces `said`, which would leave `tail` no line of the command's own.
    """
    if (count := tail.lines_kept(shell)) is None:
        return [fix_line(each) for each in kept(step) if each.changed], False
    room = count - sum(str(each).count("\n") + 1 for each in said)
    if room > 0:
        return _cut_off(step, room, said), False
    return [*_cut_off(step, count, said), *said], True


def _cut_off(step: StepResult, room: int, said: Sequence[Message]) -> list[Message]:
    if any(each.key in _TELL_THE_CAUSE for each in said):
        return []
    has_offer = any(each.outcome == "needs-confirmation" for each in step.detours)
    notices = open_notices(find_root(os.getcwd())) if step.notice and not has_offer else []
    if not (notice := next((each for each in notices if each.id == step.notice), None)):
        return []
    return tail.cut_off(notice.failure, diagnosis_of(notice), room, notice.cwd)


def _is_news(message: Message) -> bool:
    return message.key not in _NO_NEWS


def _next_step(step: StepResult, has_reasons: bool) -> Message | None:
    """As in the hand-off, except that Detour's flags cannot be added to the command itself."""
    if waiting := [each for each in step.detours if each.outcome == "needs-confirmation"]:
        if removes_lock(str(waiting[0].routing.detour_id)):
            return say("shell.next_person", notice=step.notice or "")
        return say("shell.next_command", command=step.next_command) if step.next_command else None
    if step.action == "RERUN":
        return None if must_commit_first(step.notes) else say("shell.next_rerun")
    if step.next_step and step.next_step.key.startswith("next."):  # this failure's own way out
        return step.next_step
    if step.kind and KINDS[step.kind].needs_person and not has_reasons:
        return say(f"kinds.{step.kind}.next")
    return None
