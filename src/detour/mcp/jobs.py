"""Drive a worker for one tool call: relay its progress, put its questions, end it if cancelled.

The worker waits at its question with the fix in hand, so a yes applies to that fix and no other.
"""

import asyncio
import json
import os
import secrets
import sys
from asyncio.subprocess import PIPE, Process
from typing import Any

import anyio
from mcp.server.elicitation import render_elicitation_schema
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import (
    CallToolResult,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
)
from pydantic import BaseModel, Field, create_model

from detour.core.errors import DetourError
from detour.host import lifeline
from detour.mcp.replies import answer, refusal
from detour.text import current_language, say

HEARTBEAT = 10.0  # seconds of silence after which a client hears that the work goes on
_ROLLBACK = 60.0  # seconds for a cancelled worker to end
_MAX_LINE = 2**28
_ASKS_BY_RETRY = "2026-07-28"  # from this protocol on, a question ends the call and a retry answers
_QUESTION = "consent"


class Job:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._reports = 0

    @classmethod
    async def start(cls, directory: str, operation: str, arguments: dict[str, Any]) -> "Job":
        _, marked = lifeline.new_mark()
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "detour.mcp.worker"),
            cwd=directory,
            env=os.environ | marked,
            stdin=PIPE,
            stdout=PIPE,
            limit=_MAX_LINE,
            start_new_session=True,  # a client that kills the server must not cut a rollback short
        )
        job = cls(process)
        job.send({"operation": operation, "arguments": arguments, "language": current_language()})
        return job

    def send(self, value: object) -> None:
        if self._process.returncode is None:
            self._input.write(f"{json.dumps(value)}\n".encode())

    async def next_event(self, context: Context) -> dict[str, Any]:
        """A question, a result or an error."""
        doing = str(say("mcp.working"))
        while True:
            with anyio.move_on_after(HEARTBEAT):
                if not (line := await self._output.readline()):
                    return {"error": DetourError(say("mcp.worker_died"), "CRASHED").as_json()}
                event: dict[str, Any] = json.loads(line)
                if "progress" not in event:
                    return event
                doing = event["progress"].encode(errors="replace").decode()
            self._reports += 1
            await context.report_progress(self._reports, None, doing)

    async def finish(self) -> None:
        await self._process.wait()
        self._input.close()

    async def cancel(self) -> None:
        """The worker ends its own processes, just as it does when this server is killed."""
        self._input.close()
        with anyio.move_on_after(_ROLLBACK):
            await self._output.read()
            await self._process.wait()
        if self._process.returncode is None:
            self._process.kill()


class Jobs:
    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._asking: dict[str, Job] = {}  # by the token that the retry must bring

    async def call(
        self, context: Context, operation: str, **arguments: Any
    ) -> CallToolResult | InputRequiredResult:
        if context.request_state is None:
            job = await Job.start(self._directory, operation, arguments)
        elif waiting := self._asking.pop(context.request_state, None):
            job = waiting
            job.send(_consent((context.input_responses or {}).get(_QUESTION)))
        else:
            raise DetourError(say("mcp.no_question"), "NO_SUCH_QUESTION")
        try:
            return await self._follow(job, context)
        except BaseException:
            with anyio.CancelScope(shield=True):
                await job.cancel()
            raise

    async def _follow(self, job: Job, context: Context) -> CallToolResult | InputRequiredResult:
        while "question" in (event := await job.next_event(context)):
            question = event["question"].encode(errors="replace").decode()
            if not _can_ask(context):
                job.send(None)
            elif (context.protocol_version or "") >= _ASKS_BY_RETRY:
                return self._ask_by_retry(job, question)
            else:
                job.send(await _ask_now(context, question))
        await job.finish()
        return answer(event["result"]) if "result" in event else refusal(event["error"])

    def _ask_by_retry(self, job: Job, question: str) -> InputRequiredResult:
        token = secrets.token_hex(16)
        self._asking[token] = job
        form = ElicitRequestFormParams(message=question, requested_schema=_form())
        return InputRequiredResult(
            input_requests={_QUESTION: ElicitRequest(params=form)}, request_state=token
        )


def _can_ask(context: Context) -> bool:
    offered = context.client_capabilities.elicitation if context.client_capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


async def _ask_now(context: Context, question: str) -> bool | None:
    try:
        return _consent(await context.session.elicit_form(question, _form(), context.request_id))
    except MCPError:  # the client could not ask after all
        return None


def _form() -> dict[str, Any]:
    field = Field(title=str(say("cli.go_ahead")))
    model: type[BaseModel] = create_model("Consent", approve=(bool, field))
    return render_elicitation_schema(model)


def _consent(reply: object) -> bool | None:
    """Only a ticked box is a yes. A dismissed question is no answer at all."""
    if not isinstance(reply, ElicitResult) or reply.action == "cancel":
        return None
    return reply.action == "accept" and (reply.content or {}).get("approve") is True
