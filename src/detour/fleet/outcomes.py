"""How a repository's ending is told, and which endings share a row."""

from collections.abc import Collection, Mapping

from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure
from detour.core.redaction import redact
from detour.engine.options import Question
from detour.engine.results import RunResult, StepResult
from detour.fleet.model import SUCCESSES, WAITING, Outcome
from detour.store.state import short_hash
from detour.text import render, say

MAX_MESSAGE = 1000  # characters


def summarise(
    result: RunResult, asked: Mapping[str, Question], earlier: Collection[str], root: str
) -> Outcome:
    """`asked` is by consent token; `earlier` are the detours whose fixes were in effect already."""
    kept = [d.routing.detour_id or "" for d in result.detours if d.outcome == "verified"]
    detours = sorted({*earlier, *kept})
    if result.status in SUCCESSES:
        names = ", ".join(detours)
        return Outcome("REPAIRED" if detours else "PASSED", names, signature=names, detours=detours)
    step = next(each for each in reversed(result.steps) if each.status == result.status)
    asked = asked if result.status == WAITING else {}
    message = redact("\n".join(_lines(step, asked.values())))
    return Outcome(
        "CRASHED" if step.signal else result.status,
        message.replace(root, ".")[:MAX_MESSAGE],
        step.id,
        step.kind,
        _signature(step, asked.values()),
        detours=detours,
        wanted=list(asked),
    )


def refused(error: DetourError, address: str) -> Outcome:
    text = redact(str(error))
    return Outcome("FAILED", text[:MAX_MESSAGE], signature=_shape(text.replace(address, "")))


def _signature(step: StepResult, questions: Collection[Question]) -> str:
    """Repositories that want one fix share an approval, however their failures were worded."""
    fixes = [(q.detour_id, bool(q.warning), _shape(render(q.summary, "en"))) for q in questions]
    return short_hash(repr((step.id, fixes or (step.exit_code, step.fingerprint))))


def _shape(text: str) -> str:
    from detour.diagnose.digest import fingerprint

    return fingerprint(Failure(text), Diagnosis())


def _lines(step: StepResult, questions: Collection[Question]) -> list[str]:
    lines = _lasting_lines(step)
    quoted = [line for line in lines if line.startswith(" ")]  # the failure, in its own words
    if questions:
        return [*map(_question, questions), *quoted]
    if step.signal:
        from detour.engine.crashes import summarise_signal

        # With no fingerprint, the hand-off is about the signal already.
        return [str(summarise_signal(step.signal, None)), *quoted] if step.fingerprint else lines
    return lines or [str(say("run.failed", code=step.exit_code))]


def _question(question: Question) -> str:
    proposal = say("run.proposes", detour=question.detour_id, summary=question.summary)
    return f"{proposal} {question.warning or ''}".strip()


def _lasting_lines(step: StepResult) -> list[str]:
    """The hand-off, without its directions to a log and a run that a clone takes with it."""
    blank = "\0"
    passing = [say("run.log", path=blank), say("run.changed", files=blank)]
    if step.status == WAITING:
        passing.append(say("run.next", step=blank))
    openings = tuple(line.partition(blank)[0] for m in passing for line in str(m).splitlines())
    return [line for line in (step.handoff or "").splitlines() if not line.startswith(openings)]
