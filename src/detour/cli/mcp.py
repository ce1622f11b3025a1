"""`detour mcp`."""

import argparse
import importlib.util
import os
from typing import NoReturn

from detour.core.errors import DetourError, UsageError
from detour.store.state import find_root
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--directory", default=".", metavar="DIR", help="the project to serve (default: this one)")
    add("--sync", action="store_true", help="sync before each read; commit and push each write")
    add(
        "--allow-commands",
        action="store_true",
        help="let `run` take any shell line, outside the agent's permission rules and sandbox",
    )
    add(
        "--no-file-tools", action="store_true", help="leave out the tools that read and write files"
    )


def execute(args: argparse.Namespace) -> NoReturn:
    if args.json:
        raise UsageError(say("mcp.no_json"))
    if importlib.util.find_spec("mcp") is None:
        raise DetourError(say("mcp.needs_extra"), "MISSING_EXTRA")
    from detour.agents.installing import settings_files
    from detour.mcp.files import OffLimits
    from detour.mcp.server import build

    directory = os.path.realpath(args.directory)
    off_limits = OffLimits(*settings_files(find_root(directory)))
    flags = {"allow_commands": args.allow_commands, "sync": args.sync}
    build(directory, off_limits, file_tools=not args.no_file_tools, **flags).run()
    raise SystemExit  # stdout is the protocol's, so there is no reply
