"""`detour ui`."""

import argparse
import contextlib
import importlib.util
import json
from typing import NoReturn

from detour.cli.reply import tell
from detour.core.errors import DetourError, UsageError
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a repository to show (default: all that Detour has run in)",
    )
    add(
        "--port",
        type=int,
        metavar="N",
        help="the port (default: the last one used, or any free one)",
    )


def execute(args: argparse.Namespace) -> NoReturn:
    if not 0 <= (args.port or 0) < 2**16:
        raise UsageError(say("page.bad_port", port=args.port))
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        raise DetourError(say("page.needs_extra"), "MISSING_EXTRA")
    from detour.web.server import serve

    def announce(url: str) -> None:
        if not args.json:
            tell(say("page.serving"))
        print(json.dumps({"url": url}) if args.json else url, flush=True)

    with contextlib.suppress(KeyboardInterrupt):  # which is how it is meant to end
        serve(args.paths, args.port, announce)
    raise SystemExit  # the address was the reply
