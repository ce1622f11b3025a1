"""`detour run`."""

import os
import sys

from detour.cli.consent import add_consent_options, ask, at_terminal, options_from, seconds
from detour.cli.reply import Reply, coloured_diff, tell
from detour.core.errors import UsageError
from detour.core.model import command_line
from detour.engine.options import Options
from detour.engine.results import RunResult
from detour.engine.steps import run_command
from detour.light import TYPE_CHECKING
from detour.text import say, verbatim

if TYPE_CHECKING:
    import argparse


def configure(parser: "argparse.ArgumentParser") -> None:
    parser.usage = "detour run [OPTIONS] -- COMMAND...\n       detour run [OPTIONS] [FLOW]"
    add = parser.add_argument
    add(
        "flow",
        nargs="*",
        metavar="FLOW",
        help="a named flow in detour.toml (default: its [[steps]])",
    )
    add_consent_options(parser)
    add("--timeout", type=seconds, metavar="S", help="stop the command after S seconds")
    add("--idle-timeout", type=seconds, metavar="S", help="stop it after S silent seconds")
    add("--step", metavar="ID", help="run only this step of the flow")
    add("--no-repeat", action="store_true", help="ask before running the command again")
    add("--fail-on-fix", action="store_true", help="exit 1 if a repair was needed (for CI)")


def parse(parser: "argparse.ArgumentParser", arguments: list[str]) -> "argparse.Namespace":
    """Whatever follows `--` is the command's. Leaving that out is the likeliest mistake."""
    at = arguments.index("--") if "--" in arguments else None
    args, unknown = parser.parse_known_args(arguments[:at])
    args.command = None if at is None else arguments[at + 1 :]
    problems = [say("run.unknown_options", options=unknown)] * bool(unknown)
    if args.flow and len(args.flow) + len(unknown) > (at is None):
        words = arguments[arguments.index(args.flow[0]) :]
        problems.append(say("run.needs_dashes", words=command_line(words)))
    if problems:
        raise UsageError(verbatim(" ".join(map(str, problems))))
    return args


def execute(args: "argparse.Namespace") -> Reply:
    options, repeat = options_from(args), False if args.no_repeat else None
    limits = {"timeout": args.timeout, "idle_timeout": args.idle_timeout, "repeat": repeat}
    if args.command is not None:
        if args.step:
            raise UsageError(say("run.command_or_flow"))
        return reply_for(run_command(args.command, os.getcwd(), options, **limits), args)
    from detour.engine.flows import run_flow

    name = next(iter(args.flow), None)
    return reply_for(run_flow(name, os.getcwd(), options, only=args.step, **limits), args)


def execute_bare(command: list[str]) -> Reply:
    options = Options(ask=ask if at_terminal() else None, tell=tell)
    result = run_command(command, os.getcwd(), options)
    _show_proposals(result)
    return _ending(result, is_command=True)


def reply_for(result: RunResult, args: "argparse.Namespace") -> Reply:
    if not args.json:
        _show_proposals(result)
    if args.fail_on_fix:
        from detour.cli.github import annotate

        annotate(result)
    return _ending(result, is_command=bool(getattr(args, "command", None)))


def _show_proposals(result: RunResult) -> None:
    """What a dry run would have done."""
    if diff := "".join(each.preview for each in result.detours if each.outcome == "proposed"):
        sys.stderr.write(coloured_diff(diff, sys.stderr))
        sys.stderr.flush()


def _ending(result: RunResult, is_command: bool) -> Reply:
    """A command's death by a signal is passed on as such; a flow's, only if it was meant for us."""
    signal = result.steps[-1].signal if result.steps else 0
    died = signal and (is_command or result.stopped_by) and result.exit_code == 128 + signal
    return Reply(result.as_json(), "", -signal if died else result.exit_code)
