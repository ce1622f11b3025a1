"""`detour mcp`."""

import argparse
import importlib.util
import os
from typing import NoReturn

from detour.core.errors import DetourError, UsageError
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--directory", default=".", metavar="DIR", help="the project; by default this directory")
    add("--sync", action="store_true", help="sync before each read; commit and push each write")
    add(
        "--allow-commands",
        action="store_true",
        help="let `run` take any shell line, outside the agent's permission rules and sandbox",
    )


def execute(args: argparse.Namespace) -> NoReturn:
    if args.json:
        raise UsageError(say("mcp.no_json"))
    if importlib.util.find_spec("mcp") is None:
        raise DetourError(say("mcp.needs_extra"), "MISSING_EXTRA")
    from detour.mcp.server import build

    directory = os.path.realpath(args.directory)
    build(directory, allow_commands=args.allow_commands, sync=args.sync).run()
    raise SystemExit  # stdout is the protocol's, so there is no reply
