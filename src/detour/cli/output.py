"""`detour output`: read again what a pipe or a terminal cut off."""

import argparse
import os
import sys

from detour.cli.reply import Reply, printable, tell
from detour.engine.kept_output import kept_output
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", metavar="RUN", help="an id from `detour log` (default: the newest)"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--failures", action="store_true", help="print one line for each failure, and the totals")
    add("--search", metavar="TEXT", help="print the lines around TEXT, ignoring case")


def execute(args: argparse.Namespace) -> Reply:
    kept = kept_output(os.getcwd(), args.run)
    data, is_part = kept.data, args.failures or args.search is not None
    if is_part:
        lines = kept.failures() if args.failures else kept.search(args.search)
        data = "".join(f"{printable(line)}\n" for line in lines).encode(errors="replace")
    if not args.json:
        if kept.is_cut:
            tell(say("status.output_cut"))
        if not data:
            key = "status.output_lacks" if is_part and kept.data else "status.output_empty"
            tell(say(key, command=kept.command, run=kept.run_id))
        sys.stdout.buffer.write(data)
    fields = {name: getattr(kept, name) for name in ("run_id", "command", "exit_code", "is_cut")}
    is_missed = args.search is not None and not data  # as for grep
    return Reply(fields | {"output": data.decode(errors="replace")}, "", int(is_missed))
