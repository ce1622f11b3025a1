"""`detour status`."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.engine.next_step import headline_of, step_of
from detour.engine.status import dismiss, notice_kind, status
from detour.store.notices import Notice
from detour.store.state import find_root
from detour.text import Message, say

_MAX_COMMAND = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dismiss",
        metavar="ID",
        help="forget one notice or interrupted run; `all` forgets them all",
    )


def execute(args: argparse.Namespace) -> Reply:
    if args.dismiss:
        names = dismiss(os.getcwd(), args.dismiss)
        return Reply({"dismissed": names}, say("status.dismissed", count=len(names)))
    found = status(os.getcwd())
    messages = [run.message for run in found.running] + [run.message for run in found.interrupted]
    messages += map(_notice, reversed(found.notices))
    text = "\n\n".join(map(printable, messages or [say("status.quiet")]))
    return Reply(found.as_json(), text)


def _notice(notice: Notice) -> Message:
    kind, here = notice_kind(notice), os.path.realpath(os.getcwd())
    step, command, _ = step_of(notice)
    if step is None:
        run = notice.run_id
        step = say("status.see_log", run=run) if run else say("kinds.unknown.next")
    elif command and notice.cwd != here and not command.startswith("detour fix "):
        step = say("status.elsewhere", folder=os.path.relpath(notice.cwd, here), step=step)
    return say(
        "status.notice",
        id=notice.id,
        kind=kind,
        command=" ".join(notice.command.split())[:_MAX_COMMAND],
        count=notice.repeats,
        explanation=headline_of(notice, find_root(here)),
        step=step,
    )
