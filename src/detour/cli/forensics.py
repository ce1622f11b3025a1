"""`detour forensics`."""

import argparse
import os
from functools import cache

from detour.cli.reply import Reply, printable
from detour.engine.forensics import investigate, report
from detour.text import current_language, in_each_language


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", metavar="RUN", help="an id from `detour log` (default: the last 20 runs)"
    )


def execute(args: argparse.Namespace) -> Reply:
    found_in = cache(lambda _language: investigate(os.getcwd(), args.run))
    found = found_in(current_language())
    text = in_each_language(lambda: report(found_in(current_language())))
    return Reply(found.as_json(), printable(text), 1 if found.anomalies else 0)
