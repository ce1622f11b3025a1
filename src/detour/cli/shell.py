"""`detour shell`."""

import argparse

from detour.cli.reply import Reply, tell
from detour.engine.project_config import user_config
from detour.shell.functions import SHELLS, functions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS, help="the shell that will load them")


def execute(args: argparse.Namespace) -> Reply:
    user_config(tell)
    script = functions(args.shell)
    return Reply({"script": script}, script)
