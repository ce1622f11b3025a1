"""A worker: each repository that it is given goes through `launch`, in a fresh clone."""

import asyncio
import json
import socket
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.worker import Worker

from detour.fleet.launch import launch
from detour.fleet.ledger import KEPT_RUNS, private_folder, prune, save_files
from detour.fleet.model import Json, Outcome, Recipe, Target
from detour.fleet.sources import short_name
from detour.fleet.temporal.connection import Server, failure
from detour.fleet.temporal.workflow import ACTIVITY, FleetWorkflow
from detour.text import Message, say

MAX_FILE = 384 * 2**10  # bytes of JSON; three files stay well below a payload's 2 MiB
_BEAT = timedelta(seconds=1)


async def serve(server: Server, jobs: int, tell: Callable[[Message], None]) -> None:
    @activity.defn(name=ACTIVITY)
    async def repository(row: list[Any], fields: dict[str, Any]) -> Json:
        target, recipe = Target(*row), Recipe(**fields)
        beating = asyncio.create_task(_beat())
        try:
            outcome = await launch(recipe, target, on_worker=True)
        finally:
            beating.cancel()
        tell(say("fleet.served", repo=target.repo, status=outcome.status))
        return _capped(outcome, target.repo, recipe.run_id)._asdict()

    client = await server.connect()
    try:
        worker = Worker(
            client,
            task_queue=server.task_queue,
            workflows=[FleetWorkflow],
            activities=[repository],
            max_concurrent_activities=jobs,
            max_heartbeat_throttle_interval=_BEAT,
            # How long a dead worker, which had the workflow cached, holds everyone up.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        )
        running = asyncio.create_task(worker.run())
        tell(say("fleet.serving", queue=server.task_queue, jobs=jobs))
        try:
            await asyncio.shield(running)
        except asyncio.CancelledError:
            await worker.shutdown()
            raise
    except RuntimeError as error:
        raise failure(error) from error


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(_BEAT.total_seconds())


def _capped(outcome: Outcome, repo: str, run_id: str) -> Outcome:
    """A file that is too large to travel stays on this machine, and the outcome says where."""
    large = {kind: text for kind, text in outcome.files.items() if len(json.dumps(text)) > MAX_FILE}
    if not large:
        return outcome
    prune(private_folder("worker"), KEPT_RUNS)
    saved = save_files(private_folder("worker", short_name(run_id)), repo, large)
    return outcome._replace(
        files={kind: text for kind, text in outcome.files.items() if kind not in large},
        places={kind: f"{socket.gethostname()}:{path}" for kind, path in saved.items()},
    )
