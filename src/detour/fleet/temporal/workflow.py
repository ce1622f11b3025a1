"""The workflow: one activity for each repository. It keeps no outcome; its history has them."""

from collections import deque
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from detour.fleet.lanes import Tally, work_through

ACTIVITY = "detour-repository"
REPOSITORY_TIMEOUT = timedelta(hours=24)
# An activity returns even a crash as its result, so a second attempt means a lost worker.
ATTEMPTS = 2
PER_HISTORY = 500  # repositories, at about 6 events each
# Temporal ends a workflow whose history passes 50 MB. No repository starts once it has the first
# size, and those under way share the second.
LONG_HISTORY, ALL_RESULTS = 4 * 2**20, 32 * 2**20  # bytes


@dataclass
class Batch:
    recipe: dict[str, Any]
    targets: list[list[Any]]  # rows, which are half the size of objects
    jobs: int
    tally: Tally
    # A workflow of the first release lacks these, and has to go on as it began.
    silence: float = 10.0  # seconds, after which a worker counts as lost
    room: int | None = None  # bytes for one result


@workflow.defn(name="detour-fleet")
class FleetWorkflow:
    @workflow.run
    async def run(self, batch: Batch) -> bool:
        """Returns whether it gave up on the failure rate."""
        waiting = deque(batch.targets)

        async def run_one(target: list[Any]) -> str:
            try:
                outcome = await workflow.execute_activity(
                    ACTIVITY,
                    args=[target, batch.recipe, *([batch.room] if batch.room else [])],
                    heartbeat_timeout=timedelta(seconds=batch.silence),
                    start_to_close_timeout=REPOSITORY_TIMEOUT,
                    retry_policy=RetryPolicy(maximum_attempts=ATTEMPTS),
                )
            except ActivityError as error:
                if is_cancelled_exception(error):
                    raise
                return "CRASHED"
            return str(outcome["status"])

        def history_is_long() -> bool:
            started, info = len(batch.targets) - len(waiting), workflow.info()
            is_large = bool(batch.room) and info.get_current_history_size() >= LONG_HISTORY
            is_due = is_large or info.is_continue_as_new_suggested()
            return (started > 0 and is_due) or started >= PER_HISTORY

        await work_through(waiting, batch.jobs, batch.tally, run_one, history_is_long)
        if waiting and not batch.tally.gave_up:
            workflow.continue_as_new(replace(batch, targets=list(waiting)))
        return batch.tally.gave_up
