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
BEATS = 3  # in the silence that is allowed; Temporal Cloud bills each
_BY_WORTH = ("patch", "proposal", "log")
_PLACES = 4096  # bytes for saying where they stayed


async def serve(server: Server, jobs: int, tell: Callable[[Message], None]) -> None:
    @activity.defn(name=ACTIVITY)
    async def repository(row: list[Any], fields: dict[str, Any], room: int | None = None) -> Json:
        target, recipe = Target(*row), Recipe(**fields)
        beating = asyncio.create_task(_beat())
        try:
            outcome = await launch(recipe, target, on_worker=True)
        finally:
            beating.cancel()
        tell(say("fleet.served", repo=target.repo, status=outcome.status))
        return capped(outcome, target.repo, recipe.run_id, room)._asdict()

    client = await server.connect()
    try:
        worker = Worker(
            client,
            task_queue=server.task_queue,
            workflows=[FleetWorkflow],
            activities=[repository],
            max_concurrent_activities=jobs,
            max_heartbeat_throttle_interval=timedelta(seconds=1),  # `_beat` sets the pace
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
    """The start counts as one, so a quick repository needs none."""
    while silence := activity.info().heartbeat_timeout:
        await asyncio.sleep(silence.total_seconds() / BEATS)
        activity.heartbeat()


def capped(outcome: Outcome, repo: str, run_id: str, room: int | None) -> Outcome:
    """A file that is too large to travel stays on this machine, and the outcome says where."""
    left = (room or 2**21) - len(json.dumps(outcome._replace(files={})._asdict())) - _PLACES
    large = {}
    for kind in filter(outcome.files.__contains__, _BY_WORTH):
        if (size := len(json.dumps(outcome.files[kind]))) <= min(left, MAX_FILE):
            left -= size
        else:
            large[kind] = outcome.files[kind]
    if not large:
        return outcome
    prune(private_folder("worker"), KEPT_RUNS)
    saved = save_files(private_folder("worker", short_name(run_id)), repo, large)
    return outcome._replace(
        files={kind: text for kind, text in outcome.files.items() if kind not in large},
        places={kind: f"{socket.gethostname()}:{path}" for kind, path in saved.items()},
    )
