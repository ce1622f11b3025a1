"""`detour forensics`."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.engine.forensics import investigate, report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="by default the last 20 runs")


def execute(args: argparse.Namespace) -> Reply:
    found = investigate(os.getcwd(), args.run)
    return Reply(found.as_json(), printable(report(found)), 1 if found.anomalies else 0)
