"""The SDK's real client, connected to a real `detour mcp`, for tests that are not async."""

import contextlib
import os
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp.types import ElicitResult

from mcp import Client, StdioServerParameters
from support import DETOUR

PROTOCOLS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
YES = ElicitResult(action="accept", content={"approve": True})


class Connection:
    def __init__(self):
        self.questions, self.progress = [], []
        self.answer = lambda: YES

    async def _ask(self, _context, params):
        self.questions.append(params.message)
        return self.answer()

    async def _hear(self, _progress, _total, message):
        self.progress.append(message)

    def start(self, tool, **arguments):
        call = partial(self.client.call_tool, tool, arguments, progress_callback=self._hear)
        return self.portal.start_task_soon(call)

    def call(self, tool, **arguments):
        result = self.start(tool, **arguments).result(120)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.start(tool, **arguments).result(120)
        assert result.is_error, result.content
        return result.structured_content

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@contextlib.contextmanager
def connect(project, mode, *flags, can_ask=True):
    server = StdioServerParameters(
        command=DETOUR, args=["mcp", *flags], cwd=project.root, env=dict(os.environ)
    )
    connection = Connection()
    client = Client(server, mode=mode, elicitation_callback=connection._ask if can_ask else None)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        assert client.protocol_version == PROTOCOLS[mode]
        connection.portal, connection.client = portal, client
        yield connection
