"""Work through a list, so many at a time. With no clock and no I/O, it also suits a workflow."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from detour.fleet.model import FAILURES

LEAST_SAMPLE = 10  # repositories that must have ended before a failure rate means anything
T = TypeVar("T")


@dataclass
class Tally:
    max_failure_rate: float | None = None
    ended: int = 0
    failed: int = 0
    gave_up: bool = False

    def count(self, status: str) -> None:
        self.ended += 1
        self.failed += status in FAILURES
        if self.max_failure_rate is not None and self.ended >= LEAST_SAMPLE:
            self.gave_up |= self.failed / self.ended > self.max_failure_rate


async def work_through(
    waiting: deque[T],
    lanes: int,
    tally: Tally,
    run_one: Callable[[T], Awaitable[str]],
    should_pause: Callable[[], bool] = lambda: False,
) -> None:
    """`run_one` returns a status. What was never started is left in `waiting`."""

    async def lane() -> None:
        while waiting and not tally.gave_up and not should_pause():
            tally.count(await run_one(waiting.popleft()))

    # With `return_exceptions`, a cancellation waits for every lane to clean up.
    for error in await asyncio.gather(*(lane() for _ in range(lanes)), return_exceptions=True):
        if error:
            raise error
