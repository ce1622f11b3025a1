"""`detour install`."""

import argparse
import os
import sys

from detour.agents.clients import NAMES, agent_named
from detour.agents.installing import plan_install
from detour.agents.main import REPAIR, STOP_LOOPS
from detour.cli.consent import at_terminal
from detour.cli.reply import Reply, coloured_diff, printable
from detour.core.errors import DetourError, UsageError
from detour.core.redaction import redact
from detour.shell import setup
from detour.shell.user_files import Plan
from detour.store.state import find_root
from detour.text import Message, say

SHELL = "shell"


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)
    parser.add_argument(
        STOP_LOOPS,
        action="store_true",
        help="end the agent's turn when it repeats a failure three times (claude and gemini)",
    )
    parser.add_argument(
        REPAIR, action="store_true", help="apply safe fixes, unasked, inside the agent's commands"
    )


def add_agent_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "agent",
        choices=(*NAMES, SHELL),
        metavar="TARGET",
        help=f"{SHELL}, or one of these agents: {', '.join(NAMES)}",
    )
    add("--project", action="store_true", help="change the agent's settings for this project only")
    add("-y", "--yes", action="store_true", help="write the changes without asking")


def execute(args: argparse.Namespace) -> Reply:
    if is_for_shell(args):
        plan = setup.plan_install()
    else:
        flags = {"stop_loops": args.stop_loops, "repairs": args.repair}
        plan = plan_install(agent_named(args.agent), project_of(args), **flags)
    done = say("agents.installed" if plan.files else "agents.up_to_date", agent=title_of(args))
    unasked = setup.what_changes() if args.repair or args.agent == SHELL else None
    return review_and_apply(plan, args, done, unasked)


def is_for_shell(args: argparse.Namespace) -> bool:
    if args.agent == SHELL and (args.project or getattr(args, "stop_loops", False)):
        raise UsageError(
            say("agents.shell_flags", flag="--project" if args.project else STOP_LOOPS)
        )
    return bool(args.agent == SHELL)


def title_of(args: argparse.Namespace) -> Message | str:
    return say("agents.your_shell") if args.agent == SHELL else agent_named(args.agent).title


def project_of(args: argparse.Namespace) -> str | None:
    return find_root(os.getcwd()) if args.project else None


def review_and_apply(
    plan: Plan, args: argparse.Namespace, done: Message, unasked: Message | None = None
) -> Reply:
    """`unasked` says what will be changed with no question, so it is shown before consent."""
    diff = redact(plan.diff)  # its context may hold the user's keys
    data = {
        "agent": args.agent,
        "files": [str(file.path) for file in plan.files],
        "diff": diff,
        "changed": False,
        **({"unasked": str(unasked)} if unasked else {}),
    }
    if not args.json:
        print(coloured_diff(diff, sys.stdout), end="", flush=True)
        if unasked:
            print(printable(unasked), flush=True)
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
