"""Let a signal stop asynchronous work in good order."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from detour.core.errors import Interrupted

T = TypeVar("T")


def until_signalled(work: Coroutine[Any, Any, T]) -> T:
    """Cancel the work at Ctrl-C, TERM or HUP, let it clean up, and raise `Interrupted`."""
    received: list[int] = []

    async def main() -> T:
        task = asyncio.create_task(work)

        def stop(number: int) -> None:
            received.append(number)
            task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup stays in force
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        return await task

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise Interrupted(received[0]) from None
