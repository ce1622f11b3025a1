"""`detour init`."""

import argparse
import os

from detour.cli.reply import Reply
from detour.engine.init.first_config import write_first_config
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It recognises Python, Django, Node, Go and Cargo projects, and Makefiles."


def execute(args: argparse.Namespace) -> Reply:
    path, steps, passed_over = write_first_config(os.getcwd())
    listing = "".join(f"\n  {name}: {line}" for name, line in steps.items())
    listing += "".join(str(say("flow.rewrites", command=line)) for line in passed_over)
    message = say("flow.written" if steps else "flow.written_empty", file=path, steps=listing)
    return Reply({"path": str(path), "steps": steps}, message)
