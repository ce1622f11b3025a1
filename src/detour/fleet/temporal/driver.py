"""Start the workflow, and copy outcomes from its history to the ledger as they appear.

The history outlives this process, so after a kill it is simply read again.
"""

import asyncio
import contextlib
import json
import socket
from datetime import timedelta
from typing import Literal

from temporalio.api.enums.v1 import EventType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from detour.core.errors import DetourError
from detour.fleet.lanes import Tally
from detour.fleet.model import Outcome, Target, crashed
from detour.fleet.running import Fleet
from detour.fleet.sources import split_secret
from detour.fleet.temporal.connection import Server, failure
from detour.fleet.temporal.workflow import ALL_RESULTS, ATTEMPTS, Batch, FleetWorkflow
from detour.store.state import short_hash
from detour.text import say

MAX_INPUT = 1900 * 2**10  # bytes; Temporal refuses a payload above 2 MiB
MAX_SCHEDULED = 3 * 2**20  # and a message, which may start every lane at once, above 4 MiB
_PATIENCE = timedelta(seconds=20)


async def on_temporal(server: Server, fleet: Fleet) -> None:
    driver = _Driver(await server.connect(), server.task_queue, fleet)
    try:
        await driver.run()
    except RPCError as error:
        raise failure(error) from error
    except asyncio.CancelledError:
        await driver.stop()
        raise


class _Driver:
    def __init__(self, client: Client, task_queue: str, fleet: Fleet) -> None:
        self.client, self.task_queue, self.fleet = client, task_queue, fleet
        # The same for every run of this list, so that a new one replaces any that was abandoned.
        folder = fleet.ledger.folder.parent
        self.id = f"detour-{folder.name}-{short_hash(f'{socket.gethostname()}:{folder}')}"

    async def run(self) -> None:
        if self.fleet.ledger.workflow_run and await self._follow() == "gave-up":
            return
        if targets := self._sendable():
            await self._start(targets)
            if await self._follow() == "cut-off":
                raise DetourError(say("fleet.workflow_ended", id=self.id), "TEMPORAL_FAILED")

    async def stop(self) -> None:
        """Workers hear of it at their next heartbeat."""
        with contextlib.suppress(RPCError):
            await self.client.get_workflow_handle(self.id).terminate(rpc_timeout=_PATIENCE)

    def _sendable(self) -> list[Target]:
        for target in self.fleet.pending:
            if split_secret(target.source)[1]:
                refusal = Outcome("FAILED", str(say("fleet.secret_url")), signature="secret-url")
                self.fleet.record(target.repo, refusal)
        return self.fleet.pending

    async def _start(self, targets: list[Target]) -> None:
        request, recipe = self.fleet.request, self.fleet.recipe._asdict()
        size = len(json.dumps(recipe))
        if size + len(json.dumps(targets)) > MAX_INPUT or size * request.jobs > MAX_SCHEDULED:
            raise DetourError(say("fleet.too_large_for_temporal"), "BAD_LIST")
        rows = [list(target) for target in targets]
        tally, room = Tally(request.max_failure_rate), ALL_RESULTS // min(request.jobs, len(rows))
        handle = await self.client.start_workflow(
            FleetWorkflow.run,
            Batch(recipe, rows, request.jobs, tally, request.worker_silence, room),
            id=self.id,
            task_queue=self.task_queue,
            id_conflict_policy=WorkflowIDConflictPolicy.TERMINATE_EXISTING,
        )
        self.fleet.ledger.write("workflow", run=handle.result_run_id)
        request.tell(say("fleet.submitted", id=self.id, queue=self.task_queue))

    async def _follow(self) -> Literal["finished", "gave-up", "cut-off"]:
        ledger, last = self.fleet.ledger, HistoryEvent()
        while ledger.workflow_run:
            last = await self._read_history(ledger.workflow_run)
            following = last.workflow_execution_continued_as_new_event_attributes
            ledger.write("workflow", run=following.new_execution_run_id or None)
        if last.event_type != EventType.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
            return "cut-off"
        result = last.workflow_execution_completed_event_attributes.result
        [gave_up] = await self.client.data_converter.decode(result.payloads)
        return "gave-up" if gave_up else "finished"

    async def _read_history(self, run: str) -> HistoryEvent:
        """Returns its last event; an empty one if the server has forgotten the run."""
        handle = self.client.get_workflow_handle(self.id, run_id=run)
        decode = self.client.data_converter.decode
        repos: dict[int, str] = {}
        event = HistoryEvent()
        try:
            async for event in handle.fetch_history_events(wait_new_event=True):
                details = getattr(event, str(event.WhichOneof("attributes")))
                match event.event_type:
                    case EventType.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
                        [row] = await decode(details.input.payloads[:1])
                        repos[event.event_id] = Target(*row).repo
                    case EventType.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
                        [fields] = await decode(details.result.payloads)
                        outcome = Outcome.from_json(fields)
                        self.fleet.record(repos[details.scheduled_event_id], outcome)
                    case (
                        EventType.EVENT_TYPE_ACTIVITY_TASK_FAILED
                        | EventType.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT
                    ):
                        cause = details.failure.message[:200]
                        message = say("fleet.workers_lost", attempts=ATTEMPTS, error=cause)
                        outcome = crashed(str(message), "workers-lost")
                        self.fleet.record(repos[details.scheduled_event_id], outcome)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
        return event
