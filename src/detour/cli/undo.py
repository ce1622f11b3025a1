"""`detour undo`."""

import argparse
import os

from detour.cli.reply import Reply, printable, tell
from detour.engine.undo import undo_run, what_was_put_back
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run",
        nargs="?",
        metavar="RUN",
        help="an id from `detour log` (default: the newest run that changed something)",
    )


def execute(args: argparse.Namespace) -> Reply:
    result = undo_run(args.run, os.getcwd(), tell=tell)
    lines = [say("undo.undone", detours=result.undone, run=result.run_id)] * bool(result.undone)
    lines += what_was_put_back(result, os.getcwd())
    lines += result.notes
    if result.left and not args.json:
        for reason in (*result.left, say("undo.incomplete", run=result.run_id)):
            tell(reason)
    return Reply(result.as_json(), "\n".join(map(printable, lines)), 0 if result.complete else 1)
