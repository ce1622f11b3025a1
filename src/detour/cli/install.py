"""`detour install`."""

import argparse
import os
import sys

from detour.agents.clients import NAMES, agent_named
from detour.agents.installing import Plan, plan_install
from detour.agents.main import STOP_LOOPS
from detour.cli.consent import at_terminal
from detour.cli.reply import Reply, coloured_diff, printable
from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.store.state import find_root
from detour.text import Message, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)
    parser.add_argument(
        STOP_LOOPS, action="store_true", help="end the agent's turn when it repeats a failure"
    )


def add_agent_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", choices=NAMES, metavar="AGENT", help=", ".join(NAMES))
    add("--project", action="store_true", help="this project's settings, not the user's")
    add("-y", "--yes", action="store_true", help="write the changes without asking")


def execute(args: argparse.Namespace) -> Reply:
    agent = agent_named(args.agent)
    plan = plan_install(agent, project_of(args), stop_loops=args.stop_loops)
    done = say("agents.installed" if plan.files else "agents.up_to_date", agent=agent.title)
    return review_and_apply(plan, args, done)


def project_of(args: argparse.Namespace) -> str | None:
    return find_root(os.getcwd()) if args.project else None


def review_and_apply(plan: Plan, args: argparse.Namespace, done: Message) -> Reply:
    data = {
        "agent": args.agent,
        "files": [str(file.path) for file in plan.files],
        "diff": redact(plan.diff),
        "changed": False,
    }
    if not args.json:
        print(coloured_diff(plan.diff, sys.stdout), end="", flush=True)
    if plan.files and not args.yes:
        can_ask = at_terminal() and not args.json
        if not (can_ask and _agrees()):
            message = say("agents.declined") if can_ask else say("agents.needs_yes")
            return Reply(data | DetourError(message, "NEEDS_CONFIRMATION").as_json(), message, 1)
    plan.carry_out()
    text = printable("\n".join(map(str, (done, *plan.notes))))
    return Reply(data | {"changed": bool(plan.files), "message": text}, text)


def _agrees() -> bool:
    sys.stderr.write(f"{say('cli.go_ahead')} [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes", "好", "係")
