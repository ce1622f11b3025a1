"""`detour resume`."""

import argparse
import os

from detour.cli.consent import add_consent_options, options_from
from detour.cli.reply import Reply
from detour.cli.run import reply_for
from detour.engine.resume import resume


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run",
        nargs="?",
        metavar="RUN",
        help="an id from `detour log` (default: the newest run that can continue)",
    )
    add_consent_options(parser, dry_run=False)
    parser.add_argument(
        "--fail-on-fix", action="store_true", help="exit 1 if a repair was needed (for CI)"
    )


def execute(args: argparse.Namespace) -> Reply:
    return reply_for(resume(args.run, os.getcwd(), options_from(args)), args)
