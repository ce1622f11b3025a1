"""`detour explain`."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from itertools import chain

from detour.cli.reply import Reply, printable
from detour.core.errors import DetourError, UsageError
from detour.core.kinds import KINDS
from detour.core.long_document import LongDocument
from detour.core.model import FACTS, Diagnosis, Failure
from detour.diagnose.explanation import Explanation, explain
from detour.diagnose.plain import MAX_OUTPUT
from detour.text import say

MAX_INPUT_MB = 64
_CAUSE_BYTES = 1_500
_CHUNK = 2**17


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
    document = LongDocument(_read_input())
    output = document.ends(MAX_OUTPUT // 2)  # no more of it is read
    answer = explain(
        output, command=args.command, exit_code=args.exit_code, facts=args.fact, step=args.step
    )
    if args.command and not args.fact and (here := _here()):
        from detour.engine.next_step import as_noticed

        answer = as_noticed(answer, args.command, here)
    if args.json:
        return Reply({}, pieces=_as_json(answer, document))
    return Reply({}, printable(_report(answer, Failure(output, args.command, args.exit_code))))


def _as_json(answer: Explanation, document: LongDocument) -> Iterator[str]:
    """`plain_error` is the whole input, which is never in memory at once."""
    field = '"plain_error": "'
    before, _, after = json.dumps(answer._replace(plain_error="").as_json()).partition(field)
    whole = (json.dumps(piece)[1:-1] for piece in document)
    return chain([before, field], whole, [after, "\n"])


def _here() -> str:
    """Output can be explained in a folder that has been deleted, too."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def _read_input() -> Iterator[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(say("explain.needs_input"))
    size = 0
    try:
        while chunk := sys.stdin.buffer.read(_CHUNK):
            if (size := size + len(chunk)) > MAX_INPUT_MB << 20:
                raise DetourError(say("explain.too_large", limit=MAX_INPUT_MB), "INPUT_TOO_LARGE")
            yield chunk
    except OSError as error:
        raise UsageError(say("explain.needs_input")) from error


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
    if not answer.findings and not failure.output.strip():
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
