"""What a failure means and where it is routed, for people and as JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from detour.core.encoding import decode_document
from detour.core.kinds import KINDS
from detour.core.model import MAX_ATTEMPTS, Argv, Confidence, Diagnosis, Failure, Finding, Safety
from detour.core.tools import is_repairable
from detour.diagnose import diagnose
from detour.diagnose.remedies import remedy
from detour.text import Message, say


class Routing(NamedTuple):
    """Where a failure goes next: to a detour, back to its author, or to a person."""

    decision: Literal["DETOUR", "ITERATE", "ESCALATE"]
    detour_id: str | None
    reason: Message
    signature: Mapping[str, object]
    return_to: str | None
    max_attempts: int

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"reason": str(self.reason), "signature": dict(self.signature)}


class Explanation(NamedTuple):
    kind: str
    safety: Safety
    destructive: bool
    one_click: bool
    confidence: Confidence
    plain_error: str  # the output, verbatim
    commands: tuple[Argv, ...]
    retry_config_args: Argv
    routing: Routing
    explanation: Message
    next_step: Message
    findings: tuple[Finding, ...]
    hidden: bool  # a tool failed, but a pipe or a chain hid its status
    next_command: str | None = None

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {
            "commands": [list(argv) for argv in self.commands],
            "retry_config_args": list(self.retry_config_args),
            "routing": self.routing.as_json(),
            "explanation": str(self.explanation),
            "next_step": str(self.next_step),
            "findings": [
                {field: value for field, value in finding._asdict().items() if value}
                for finding in self.findings
            ],
        }


def explain(
    output: str | bytes | Mapping[str, object],
    *,
    command: str = "",
    exit_code: int | None = None,
    facts: Iterable[str] = (),
    step: str | None = None,
) -> Explanation:
    """Name the failure in a command's output, or in forensics JSON. Runs and stores nothing."""
    if isinstance(output, bytes):
        output = decode_document(output)
    elif isinstance(output, Mapping):
        output = json.dumps(dict(output))
    facts = [facts] if isinstance(facts, str) else facts
    failure = Failure(output, command, exit_code, frozenset(facts))
    return explanation_of(failure, diagnose(failure), step)


def explanation_of(failure: Failure, diagnosis: Diagnosis, step: str | None) -> Explanation:
    kind, following = KINDS[diagnosis.kind], remedy(failure, diagnosis)
    return Explanation(
        kind=diagnosis.kind,
        safety=kind.safety,
        destructive=kind.destructive,
        one_click=kind.one_click,
        confidence=kind.confidence,
        plain_error=failure.output,
        commands=kind.commands,
        retry_config_args=kind.retry_config_args,
        routing=route(diagnosis, step),
        explanation=meaning(diagnosis.kind),
        next_step=(following.is_sure and following.advice) or next_step(diagnosis.kind),
        findings=diagnosis.findings,
        hidden=diagnosis.hidden,
        next_command=following.command,
    )


def route(diagnosis: Diagnosis, step_id: str | None, max_attempts: int = MAX_ATTEMPTS) -> Routing:
    kind = KINDS[diagnosis.kind]
    reason = meaning(diagnosis.kind)
    if fixable := diagnosis.signature.get("fixable"):
        reason = say("kinds.fixable", count=fixable)
    is_repaired = kind.acts_on != "code" or any(map(is_repairable, diagnosis.findings))
    detour = kind.detour if is_repaired else None
    return Routing(
        "DETOUR" if detour else "ESCALATE" if kind.needs_person else "ITERATE",
        detour,
        reason,
        diagnosis.signature,
        step_id,
        max_attempts,
    )


def meaning(kind: str) -> Message:
    return say(f"kinds.{kind}")


def next_step(kind: str) -> Message:
    return say(f"kinds.{kind}.next")
