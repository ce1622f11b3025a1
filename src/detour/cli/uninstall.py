"""`detour uninstall`."""

import argparse

from detour.agents.clients import agent_named
from detour.agents.installing import plan_uninstall, remove_unused_functions
from detour.cli.install import (
    SHELL,
    add_agent_options,
    is_for_shell,
    project_of,
    review_and_apply,
    title_of,
)
from detour.cli.reply import Reply
from detour.shell import setup
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)


def execute(args: argparse.Namespace) -> Reply:
    if is_for_shell(args):
        plan = setup.plan_uninstall()
    else:
        plan = plan_uninstall(agent_named(args.agent), project_of(args))
    nothing = "agents.shell_not_installed" if args.agent == SHELL else "agents.not_installed"
    done = say("agents.uninstalled" if plan.files else nothing, agent=title_of(args))
    reply = review_and_apply(plan, args, done)
    if plan.files and reply.exit_code == 0:
        remove_unused_functions()
    return reply
