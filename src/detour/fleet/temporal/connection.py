"""Reach a Temporal server. The namespace, TLS and API key come from Temporal's own settings."""

import asyncio
from typing import NamedTuple

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from detour.core.errors import DetourError
from detour.text import say

DEFAULT_ADDRESS = "localhost:7233"
_PATIENCE = 20.0
_MAX_ERROR = 300


class Server(NamedTuple):
    address: str | None  # None: as Temporal's settings have it
    task_queue: str

    async def connect(self) -> Client:
        try:
            settings = ClientConfig.load_client_connect_config()
            settings["target_host"] = self.address or settings.get("target_host", DEFAULT_ADDRESS)
            return await asyncio.wait_for(Client.connect(**settings), _PATIENCE)
        except (RuntimeError, ValueError, OSError) as error:
            raise self.failure(error) from error

    def failure(self, error: BaseException) -> DetourError:
        cause = (str(error) or type(error).__name__)[:_MAX_ERROR]
        return DetourError(say("fleet.temporal_failed", error=cause), "TEMPORAL_FAILED")
