"""`detour fix`."""

import argparse
import os
import sys

from detour.cli.consent import add_consent_options, options_from
from detour.cli.reply import Reply, coloured_diff
from detour.core.encoding import decode_document
from detour.core.errors import DetourError, UsageError
from detour.engine.later_fix import fix_notice, fix_output
from detour.text import say

MAX_INPUT = 64 * 2**20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notice",
        nargs="?",
        metavar="NOTICE",
        help="an id from `detour status` (default: the newest)",
    )
    parser.add_argument(
        "--from",
        dest="source",
        metavar="FILE",
        help="read the failure from a file, such as a CI log; - for stdin",
    )
    add_consent_options(parser)


def execute(args: argparse.Namespace) -> Reply:
    if args.notice and args.source:
        raise UsageError(say("fix.notice_or_file"))
    if args.source:
        fixed = fix_output(_read(args.source), os.getcwd(), options_from(args))
    else:
        fixed = fix_notice(args.notice, os.getcwd(), options_from(args))
    previews = "".join(record.preview for record in fixed.run.detours) if args.dry_run else ""
    code = 0 if fixed.applied or previews else 1
    data = fixed.run.as_json() | {"exit_code": code, "applied": fixed.applied}
    return Reply(data, coloured_diff(previews, sys.stdout), code)


def _read(source: str) -> str:
    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            data = file.read(MAX_INPUT + 1)
    except OSError as error:
        message = say("fix.unreadable", file=source, error=error.strerror)
        raise DetourError(message, "UNREADABLE_INPUT") from None
    if len(data) > MAX_INPUT:
        raise DetourError(say("fix.too_large", limit=MAX_INPUT // 2**20), "TOO_LARGE")
    return decode_document(data)
