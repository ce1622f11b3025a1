"""`detour fleet`."""

import argparse
import functools
import importlib.util
import os
import resource
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detour.cli.consent import add_consent_options, options_from, seconds
from detour.cli.main import add_common_options
from detour.cli.parser import Parser
from detour.cli.reply import Reply, tell
from detour.core.errors import DetourError, UsageError
from detour.fleet.model import GIT_SILENCE, STEP_TIMEOUT, WORKER_SILENCE
from detour.text import say

if TYPE_CHECKING:
    from detour.fleet.temporal.connection import Server

MAX_JOBS = 256
TEMPORAL_JOBS = 32
TASK_QUEUE = "detour"


class _Subparser(Parser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """In `FILE -j 2 FLOW`, Python 3.11's argparse gives up on FLOW at the option."""
        parsed, rest = super().parse_known_args(args, namespace)
        if rest and not rest[0].startswith("-") and getattr(parsed, "flow", "") is None:
            parsed.flow = rest.pop(0)
        return parsed, rest


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, parser_class=_Subparser)
    for name, text, add_options in (
        ("run", "run a flow of ./detour.toml in every repository of a list", _configure_run),
        ("worker", "do that work for a Temporal server", _configure_worker),
    ):
        sub = actions.add_parser(name, help=text)
        add_options(sub)
        sub.add_argument(
            "--task-queue", metavar="NAME", help=f"Temporal's task queue (default: {TASK_QUEUE})"
        )
        add_common_options(sub, argparse.SUPPRESS)


def _configure_run(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="REPOS_FILE", help="a file with one path or git URL on each line")
    add(
        "flow",
        nargs="?",
        metavar="FLOW",
        help="a named flow in detour.toml (default: its [[steps]])",
    )
    at_once = f"repositories at once (default: one per CPU, or {TEMPORAL_JOBS} on Temporal)"
    add("-j", "--jobs", type=_jobs, metavar="N", help=at_once)
    add_consent_options(parser)
    last = parser.add_mutually_exclusive_group().add_argument
    last(
        "--approve",
        action="append",
        default=[],
        metavar="ID",
        help="agree to the fixes that the last report listed under this ID",
    )
    last("--fresh", action="store_true", help="start over instead of resuming")
    add(
        "--max-failure-rate",
        type=_rate,
        metavar="RATE",
        help="stop early if more than this share fails, as 0.2 or 20%%",
    )
    add("--push-branch", metavar="NAME", help="push each repair as this new branch")
    limit = f"seconds allowed for each step (default: its own timeout, or {STEP_TIMEOUT:g})"
    add("--timeout", type=seconds, metavar="S", help=limit)
    silence = f"give up a clone or push after S seconds of silence (default {GIT_SILENCE:g})"
    add("--git-silence", type=seconds, default=GIT_SILENCE, metavar="S", help=silence)
    add("--temporal", metavar="ADDRESS", help="run on the workers of this server (host:port)")
    lost = f"on Temporal, replace a worker after S seconds of silence (default {WORKER_SILENCE:g})"
    add("--worker-silence", type=seconds, metavar="S", help=lost)


def _configure_worker(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--temporal",
        metavar="ADDRESS",
        help="the server (default: Temporal's own setting, or localhost:7233)",
    )
    add("-j", "--jobs", type=_jobs, metavar="N", help="repositories at once (default: one per CPU)")


def _jobs(text: str) -> int:
    if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= MAX_JOBS:
        return int(text)
    raise UsageError(say("fleet.wants_jobs", value=text, most=MAX_JOBS))


def _rate(text: str) -> float:
    try:
        if 0 <= (rate := float(text[:-1]) / 100 if text.endswith("%") else float(text)) <= 1:
            return rate
    except ValueError:
        pass
    raise UsageError(say("fleet.wants_rate", value=text))


def execute(args: argparse.Namespace) -> Reply:
    _allow_descriptors(args.jobs or os.cpu_count() or 1)
    return _run(args) if args.action == "run" else _work(args)


def _allow_descriptors(jobs: int) -> None:
    """Each repository has three pipes, and macOS starts a process with 256 descriptors."""
    (soft, hard), wanted = resource.getrlimit(resource.RLIMIT_NOFILE), 4 * jobs + 64
    if soft != resource.RLIM_INFINITY and soft < wanted:
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def _run(args: argparse.Namespace) -> Reply:
    from detour.cli.fleet_view import live_progress, render_report
    from detour.fleet.running import Driver, Request, on_this_machine, read_recipe, run_fleet

    driver: Driver = on_this_machine
    jobs, place = os.cpu_count() or 1, ""
    if args.temporal is not None:
        server = _server(args)
        from detour.fleet.temporal.driver import on_temporal

        driver, jobs = functools.partial(on_temporal, server), TEMPORAL_JOBS
        place = f"{server.address} {server.task_queue}"
    elif args.task_queue is not None or args.worker_silence is not None:
        # It would run here, and edit folders in place.
        option = "--worker-silence" if args.task_queue is None else "--task-queue"
        raise UsageError(say("fleet.wants_temporal", option=option))
    config, recipe = read_recipe(args.flow, tell)
    options = options_from(args)
    recipe = recipe._replace(
        yes=options.yes,
        allow=sorted(options.allow),
        dry_run=options.dry_run,
        merge_check=options.merge_check,
        push_branch=_branch(args.push_branch),
        timeout=args.timeout,
        git_silence=args.git_silence,
    )
    with live_progress() as progress:
        choices = (args.max_failure_rate, args.approve, args.fresh, place)
        silence = args.worker_silence or WORKER_SILENCE
        request = Request(args.file, args.jobs or jobs, tell, progress, *choices, silence)
        report = run_fleet(request, config, recipe, driver)
    text = "" if args.json else render_report(report)
    return Reply(report.as_json(), text, 0 if report.succeeded else 1)


def _branch(name: str | None) -> str | None:
    from detour.git.calls import git

    if name is None or git(Path("/"), "check-ref-format", "--branch", name).ok:
        return name
    raise UsageError(say("fleet.wants_branch", value=name))


def _work(args: argparse.Namespace) -> Reply:
    server = _server(args)
    from detour.fleet.stopping import until_signalled
    from detour.fleet.temporal.worker import serve

    until_signalled(serve(server, args.jobs or os.cpu_count() or 1, tell))
    return Reply({})


def _server(args: argparse.Namespace) -> "Server":
    if importlib.util.find_spec("temporalio") is None:
        raise DetourError(say("fleet.needs_extra"), "MISSING_EXTRA")
    from detour.fleet.temporal.connection import Server

    return Server(args.temporal, args.task_queue or TASK_QUEUE)
