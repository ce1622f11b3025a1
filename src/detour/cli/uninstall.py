"""`detour uninstall`."""

import argparse

from detour.agents.clients import agent_named
from detour.agents.installing import plan_uninstall
from detour.cli.install import add_agent_options, project_of, review_and_apply
from detour.cli.reply import Reply
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)


def execute(args: argparse.Namespace) -> Reply:
    agent = agent_named(args.agent)
    plan = plan_uninstall(agent, project_of(args))
    done = say("agents.uninstalled" if plan.files else "agents.not_installed", agent=agent.title)
    return review_and_apply(plan, args, done)
