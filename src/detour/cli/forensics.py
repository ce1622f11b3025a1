"""`detour forensics`."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.engine.forensics import investigate, report
from detour.text import in_each_language


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="by default the last 20 runs")


def execute(args: argparse.Namespace) -> Reply:
    found = investigate(os.getcwd(), args.run)
    text = in_each_language(lambda: report(investigate(os.getcwd(), args.run)))
    return Reply(found.as_json(), printable(text), 1 if found.anomalies else 0)
