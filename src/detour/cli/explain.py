"""`detour explain`."""

import argparse
import os
import sys

from detour.cli.reply import Reply, printable
from detour.core.encoding import decode_document
from detour.core.errors import DetourError, UsageError
from detour.core.kinds import KINDS
from detour.core.model import FACTS, Diagnosis, Failure
from detour.diagnose.explanation import Explanation, explain
from detour.text import say

MAX_INPUT_MB = 64
_CAUSE_BYTES = 1_500


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "detour explain [OPTIONS] < OUTPUT"
    parser.epilog = (
        f"The input is a command's output, or a JSON report, of up to {MAX_INPUT_MB} MB."
    )
    add = parser.add_argument
    add("--command", default="", metavar="CMD", help="the command line that printed the output")
    add("--exit-code", type=int, metavar="N", help="its exit code, if known")
    add(
        "--fact",
        action="append",
        default=[],
        choices=FACTS,
        help="something that the output cannot show; repeatable",
    )
    add("--step", metavar="ID", help="a step id, returned in JSON as routing.return_to")


def execute(args: argparse.Namespace) -> Reply:
    output = decode_document(_read_input())
    answer = explain(
        output, command=args.command, exit_code=args.exit_code, facts=args.fact, step=args.step
    )
    if args.command and not args.fact and (here := _here()):
        from detour.engine.next_step import as_noticed

        answer = as_noticed(answer, args.command, here)
    if args.json:
        return Reply(answer.as_json())
    return Reply({}, printable(_report(answer, Failure(output, args.command, args.exit_code))))


def _here() -> str:
    """Output can be explained in a folder that has been deleted, too."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def _read_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(say("explain.needs_input"))
    limit = MAX_INPUT_MB << 20
    try:
        data = sys.stdin.buffer.read(limit + 1)
    except OSError as error:
        raise UsageError(say("explain.needs_input")) from error
    if len(data) > limit:
        raise DetourError(say("explain.too_large", limit=MAX_INPUT_MB), "INPUT_TOO_LARGE")
    return data


def _report(answer: Explanation, failure: Failure) -> str:
    from detour.diagnose.digest import cause_lines, doubtful_lines, is_answer
    from detour.diagnose.headline import first_sentence
    from detour.diagnose.migration_signs import alembics_state, is_djangos

    if failure.exit_code == 0 and not answer.hidden:
        if doubtful := doubtful_lines(failure, _CAUSE_BYTES // 2):
            return "\n  ".join([str(say("explain.doubtful")), *doubtful])
        return str(say("explain.passed"))
    if is_answer(failure):
        return str(say("explain.answer"))
    if not failure.output.strip() and not answer.findings:
        return str(say("explain.empty"))
    causes = cause_lines(failure, Diagnosis(answer.kind, answer.findings), _CAUSE_BYTES)
    heading = f"{answer.kind}: {first_sentence(answer.kind, answer.findings, _here())}"
    # The output alone cannot tell a typo from a missing import, but a detour sees the project.
    suspected = next((each.kind for each in answer.findings if KINDS[each.kind].detour), None)
    if not answer.findings and (is_djangos(failure.output) or alembics_state(failure.output)):
        suspected = "stale-migrations"
    routed = str(answer.routing.signature.get("type")).replace("_", "-")
    if routed in KINDS and KINDS[routed].found_by:  # a run has seen it in the checkout
        heading = f"{routed}: {answer.explanation}"
    elif suspected and answer.kind == "unknown":
        heading = str(say("explain.perhaps", kind=suspected, detour=KINDS[suspected].detour))
    lines = [heading, *(f"  {line}" for line in causes)]
    if answer.hidden:
        lines.append(str(say("explain.hidden")))
    lines.append(str(answer.next_step))
    if answer.next_command and answer.next_command not in lines[-1]:
        lines.append(str(say("explain.narrow", command=answer.next_command)))
    if (detour := answer.routing.detour_id) and "`detour " not in str(answer.next_step):
        lines.append(str(say("explain.detour", detour=detour, safety=answer.safety)))
    return "\n".join(lines)
