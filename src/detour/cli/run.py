"""`detour run`."""

import argparse
import os
import sys

from detour.cli.consent import add_consent_options, options_from, seconds
from detour.cli.reply import Reply, coloured_diff
from detour.core.errors import UsageError
from detour.engine.results import RunResult
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "detour run [OPTIONS] -- COMMAND...\n       detour run [OPTIONS] [FLOW]"
    add = parser.add_argument
    add("flow", nargs="*", metavar="FLOW", help="a flow of detour.toml; by default its [[steps]]")
    add_consent_options(parser)
    add("--timeout", type=seconds, metavar="S", help="end the command and its children after S")
    add("--idle-timeout", type=seconds, metavar="S", help="end it after S seconds of silence")
    add("--step", metavar="ID", help="run only this step of the flow")
    add("--no-repeat", action="store_true", help="never run the command a second time unasked")
    add("--fail-on-fix", action="store_true", help="exit 1 after a repair, as CI should")


def execute(args: argparse.Namespace) -> Reply:
    if len(args.flow) > (args.command is None):
        raise UsageError(say("run.needs_dashes", words=" ".join(args.flow)))
    options, repeat = options_from(args), False if args.no_repeat else None
    limits = {"timeout": args.timeout, "idle_timeout": args.idle_timeout, "repeat": repeat}
    if args.command is not None:
        from detour.engine.steps import run_command

        return reply_for(run_command(args.command, os.getcwd(), options, **limits), args)
    from detour.engine.flows import run_flow

    name = next(iter(args.flow), None)
    return reply_for(run_flow(name, os.getcwd(), options, only=args.step, **limits), args)


def reply_for(result: RunResult, args: argparse.Namespace) -> Reply:
    if args.dry_run and not args.json:
        sys.stderr.write(coloured_diff("".join(d.preview for d in result.detours), sys.stderr))
        sys.stderr.flush()
    if args.fail_on_fix:
        from detour.cli.github import annotate

        annotate(result)
    signal = result.steps[-1].signal if result.steps else 0
    as_bare = result.stopped_by or getattr(args, "command", None)
    died = signal and as_bare and result.exit_code == 128 + signal
    return Reply(result.as_json(), "", -signal if died else result.exit_code)
