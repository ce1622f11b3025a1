"""`detour doctor`."""

import argparse
import os

from detour.agents.health import Installation, installations
from detour.cli.consent import ask, at_terminal
from detour.cli.reply import Reply, printable, tell
from detour.engine.doctor import Issue, examine, mend
from detour.engine.options import Options
from detour.shell import health
from detour.text import Message, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fix", action="store_true", help="also fix the problems that are safe to fix"
    )
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="`--allow lock-removal` lets --fix remove a git lock that a crash left",
    )


def execute(args: argparse.Namespace) -> Reply:
    cwd, asking = os.getcwd(), ask if at_terminal() and not args.json else None
    options = Options(allow=frozenset(args.allow), ask=asking, tell=tell)
    agents = installations(cwd)
    issues = examine(cwd, options) + [Issue(*each) for agent in agents for each in agent.problems]
    shells = health.installations()
    issues += [Issue("shell_not_in_effect", why) for _, _, why in shells if why]
    mended = mend(issues, options) if args.fix else []
    issues = [issue for issue in issues if issue not in mended]
    lines = [say("doctor.mended", code=issue.code, run=issue.run_id or "git") for issue in mended]
    lines += [say("doctor.issue", code=issue.code, message=issue.message) for issue in issues]
    lines += map(_installed, agents)
    lines += [say("shell.in_effect", shell=name, file=at) for name, at, why in shells if not why]
    if not issues:
        lines.append(say("doctor.healthy"))
    elif not args.fix and any(issue.mend for issue in issues):
        lines.append(say("doctor.next_fix"))
    data = {"issues": [*map(Issue.as_json, issues)], "fixed": [*map(Issue.as_json, mended)]}
    data["agents"] = [agent.as_json() for agent in agents]
    return Reply(data, "\n".join(map(printable, lines)), 1 if issues else 0)


def _installed(found: Installation) -> Message:
    key = "doctor.hook_fired" if found.last_fired else "doctor.hook_unfired"
    return say(key, agent=found.agent, settings=found.settings, time=found.last_fired)
