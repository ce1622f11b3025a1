"""Reach a Temporal server. The namespace, TLS and API key come from Temporal's own settings."""

import asyncio
import logging
import re
from typing import NamedTuple

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig

from detour.core.errors import DetourError
from detour.text import say

DEFAULT_ADDRESS = "localhost:7233"
_PATIENCE = 20.0
_MAX_ERROR = 300
# The SDK's errors are dumps of nested Rust values, and the innermost says what went wrong.
_CAUSE = r'\b(?:message|error): "?((?<=")[^"]++|\w++\(\w++\)?)'


class Server(NamedTuple):
    address: str | None  # None: as Temporal's settings have it
    task_queue: str

    async def connect(self) -> Client:
        try:
            settings = ClientConfig.load_client_connect_config()
            settings["target_host"] = self.address or settings.get("target_host", DEFAULT_ADDRESS)
            return await asyncio.wait_for(Client.connect(**settings, runtime=_runtime()), _PATIENCE)
        except (RuntimeError, ValueError, OSError) as error:
            raise failure(error) from error


def _runtime() -> Runtime:
    """By default the SDK's core logs to stdout, which is for the report. Python logs to stderr."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"))
    logs = LoggingConfig(LoggingConfig.default.filter, forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))


def failure(error: BaseException) -> DetourError:
    whole = str(error.__cause__ or "") or str(error) or type(error).__name__
    cause = [whole, *re.findall(_CAUSE, whole)][-1][:_MAX_ERROR].rstrip(".")
    return DetourError(say("fleet.temporal_failed", error=cause), "TEMPORAL_FAILED")
