"""`detour uninstall`."""

import argparse

from detour.agents.agents import AGENTS
from detour.agents.installing import plan_uninstall
from detour.cli.install import add_agent_options, project_of, review_and_apply
from detour.cli.reply import Reply
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)


def execute(args: argparse.Namespace) -> Reply:
    plan, title = plan_uninstall(args.agent, project_of(args)), AGENTS[args.agent].title
    done = say("agents.uninstalled" if plan.files else "agents.not_installed", agent=title)
    return review_and_apply(plan, args, done)
