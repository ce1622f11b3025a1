"""`detour status`."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.core.kinds import KINDS
from detour.engine.status import dismiss, may_have_fix, notice_kind, status
from detour.store.notices import Notice
from detour.text import Message, recalled, say

_MAX_COMMAND = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dismiss", metavar="ID", help="forget a notice or interrupted run, or `all`"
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
    kind = notice_kind(notice)
    can_fix = notice.detour_id or (KINDS[kind].one_click and may_have_fix(notice))
    step = say("status.fix", id=notice.id) if can_fix else say(f"kinds.{kind}.next")
    if kind == "unknown" and notice.run_id and not can_fix:
        step = say("status.see_log", run=notice.run_id)
    explanation = say(f"kinds.{kind}")
    if notice.advice and kind == "unknown":
        explanation = recalled(notice.advice)
    elif notice.advice and not notice.detour_id:
        step = recalled(notice.advice)
    return say(
        "status.notice",
        id=notice.id,
        kind=kind,
        command=" ".join(notice.command.split())[:_MAX_COMMAND],
        count=notice.repeats,
        explanation=explanation,
        step=step,
    )
