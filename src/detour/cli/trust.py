"""`detour trust`."""

import argparse
import os

from detour.cli.reply import Reply, printable
from detour.core.config import Config
from detour.core.model import command_line
from detour.engine.project_config import trust
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revoke", action="store_true", help="stop trusting this detour.toml")


def execute(args: argparse.Namespace) -> Reply:
    found = trust(os.getcwd(), revoke=args.revoke)
    grants = _grants(found.config)
    data = {"path": str(found.path), "trusted": not args.revoke, "grants": grants}
    if args.revoke:
        return Reply(data, say("config.revoked", file=found.path))
    listing = "".join(f"\n  {name}: {what}" for name, what in grants.items())
    return Reply(data, printable(say("config.trusted", file=found.path, grants=listing)))


def _grants(config: Config) -> dict[str, str]:
    """What the file may now do, so that the user sees what they have trusted."""
    grants = {f"detours.{each.id}": command_line(each.fix) for each in config.detours} | {
        "fallback": command_line(config.fallback_agent),
        "notify": command_line(config.notify),
        "merge": command_line(config.merge_check),
        "fixtures": ", ".join(config.fixture_templates),
        "packages": ", ".join(config.packages.values()),
        "node": "install_scripts" * config.install_scripts,
    }
    return {name: what for name, what in grants.items() if what}
