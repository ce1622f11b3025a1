"""`detour sync`: fetch, integrate and push within deadlines."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.core.errors import UsageError
from detour.engine.sync.clone import Clone, SyncResult
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--read", action="store_true", help="succeed with the local clone if the fetch fails"
    )
    mode.add_argument(
        "-m", "--message", metavar="TEXT", help="commit the paths with this message, and push"
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or folder to commit")


def parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Paths may stand on both sides of an option, and after `--`."""
    at = arguments.index("--") if "--" in arguments else len(arguments)
    args = parser.parse_intermixed_args(arguments[:at])
    args.paths += arguments[at + 1 :]
    return args


def execute(args: argparse.Namespace) -> Reply:
    if (args.message is None) == bool(args.paths):
        raise UsageError(say("sync.message_and_paths"))
    result = _sync(Clone("."), args)
    return Reply(result.as_json(), printable(result.note), int(result.status == "FAILED"))


def _sync(clone: Clone, args: argparse.Namespace) -> SyncResult:
    if args.paths:
        block = clone.write(args.message, [os.path.abspath(path) for path in args.paths])
    elif args.read:
        block = clone.read()
    else:
        return clone.sync()
    with block as result:
        return result
