"""The tools' results: the command line's JSON objects, and their schemas. Fields may be added."""

import json
from collections.abc import Mapping
from typing import Any

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, ConfigDict, Field

from detour.core.redaction import redact
from detour.engine.results import NextAction, Status

Json = dict[str, Any]


def answer(data: Mapping[str, object], *, is_error: bool = False) -> CallToolResult:
    # A file name need not be Unicode, but whatever goes on the wire must.
    text = json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()
    return CallToolResult(
        content=[TextContent(type="text", text=text)],
        structured_content=json.loads(text),
        is_error=is_error,
    )


def refusal(error: Mapping[str, object]) -> CallToolResult:
    return answer({**error, "message": redact(str(error["message"]))}, is_error=True)


def _or_a_refusal(schema: Json) -> None:
    """Some clients hold an error to the schema too, and show the mismatch in its place."""
    schema["anyOf"] = [
        {"required": schema.pop("required")},
        {"required": ["error_type", "message"]},
    ]


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", json_schema_extra=_or_a_refusal)


class Explained(_Open):
    kind: str
    safety: str
    hidden: bool = Field(description="A tool failed, but a pipe or a chain hid its exit status.")
    explanation: str
    next_step: str
    findings: list[Json]
    routing: Json


class Ran(_Open):
    run_id: str
    status: Status
    action: NextAction
    exit_code: int
    handoff: str | None = Field(description="The cause, what was tried and the next step.")
    log: str | None = Field(description="The file that holds the whole output.")
    detours: list[Json]
    consent_command: str | None = Field(description="For the user to run, if consent is lacking.")


class Fixed(Ran):
    applied: bool


class Undone(_Open):
    run_id: str
    undone: list[str]
    restored: list[str]
    left: list[str] = Field(description="Why anything was left as it is.")
    complete: bool


class Pending(_Open):
    running: list[Json]
    interrupted: list[Json]
    notices: list[Json]


class Synced(_Open):
    status: str = Field(description="SYNCED, LOCAL (the remote is away) or FAILED.")
    message: str


class Read(_Open):
    path: str
    content: str
    hash: str = Field(description="The base_hash for the next change.")
    sync: Synced | None = None


class Written(_Open):
    hash: str | None = Field(description="The base_hash for the next change.")
    files: list[Json]
    run_id: str | None = Field(description="For undo.")
    warnings: list[str]
    sync: Synced | None = None
