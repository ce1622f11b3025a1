"""The `detour` command, and the one place where errors become messages and exit codes.

A command is the module of its name, with `configure(parser)` and `execute(args) -> Reply`.
It may also have `parse(parser, arguments)`. Only the one that is asked for is imported.
"""

import contextlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from detour.cli.reply import Reply, tell
from detour.core.errors import DetourError, Interrupted, UsageError
from detour.light import TYPE_CHECKING, NoReturn, signal
from detour.text import LANGUAGES, known_language, say, use_language

if TYPE_CHECKING:
    import argparse

GROUPS = {  # by what people want to do; text/en/help.py has the words
    "to_set_up": ("install", "uninstall", "shell", "completion"),
    "to_repair": ("run", "fix", "explain"),
    "to_review": ("status", "log", "output", "undo", "ui"),
    "to_automate": ("init", "resume", "catalog", "trust", "fleet"),
    "to_build": ("mcp", "patch", "sync"),
    "to_troubleshoot": ("doctor", "forensics"),
}
COMMANDS = [name for group in GROUPS.values() for name in group]
OWN_ERROR = 125  # under run and resume, where 1 and 2 belong to the step
_PASS_STATUS_ON = ("run", "resume")


def command_module(name: str) -> ModuleType:
    import typing  # noqa: F401 (ends the stand-ins of `detour.light`: MCP's schemas need the types)

    __import__(f"detour.cli.{name}")
    return sys.modules[f"detour.cli.{name}"]


def parser_for(name: str) -> "argparse.ArgumentParser":
    from detour.cli.parser import Parser

    parser = Parser(f"detour {name}")
    command_module(name).configure(parser)
    add_common_options(parser)
    return parser


def add_common_options(parser: "argparse.ArgumentParser", default: object = None) -> None:
    parser.add_argument(
        "--json", action="store_true", default=default, help="print the result as one JSON object"
    )
    parser.add_argument(
        "--lang", default=default, help=f"language of messages: {', '.join(LANGUAGES)}"
    )


def main() -> NoReturn:
    prepare_streams()
    leave(respond(sys.argv[1:]))


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def catch_stop_signals() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)


def leave(code: int) -> NoReturn:
    """A negative code is a signal to die by."""
    with contextlib.suppress(OSError, AttributeError):
        sys.stdout.flush()
    if code < 0:
        _die_by(-code)
    os._exit(128 - code if code < 0 else code)  # an orderly shutdown costs milliseconds


def respond(arguments: Sequence[str]) -> int:
    own = list(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    name, as_json = _command_name(own), "--json" in own
    failure_code = OWN_ERROR if name in _PASS_STATUS_ON else 1
    try:
        reply = _dispatch(name, list(arguments))
    except KeyboardInterrupt as stop:
        reply = _refusal(DetourError(say("cli.stopped"), "INTERRUPTED"), as_json, 0)
        reply = reply._replace(exit_code=-getattr(stop, "signal", signal.SIGINT))
    except UsageError as error:
        reply = _refusal(error, as_json, max(failure_code, 2))
    except DetourError as error:
        reply = _refusal(error, as_json, failure_code)
    except BrokenPipeError:
        return -signal.SIGPIPE
    except Exception as error:
        from detour.cli.bugs import as_refusal

        reply = _refusal(as_refusal(error), as_json, failure_code)
    text = _json(reply) if as_json else str(reply.text)
    try:
        if reply.pieces:
            for piece in reply.pieces:
                print(piece, end="", flush=True)
        elif text:
            print(text, end="" if text.endswith("\n") else "\n", flush=True)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            return -signal.SIGPIPE
        tell(say("run.output_lost", error=error.strerror))
        return failure_code
    return reply.exit_code


def _json(reply: Reply) -> str:
    import json

    return json.dumps(reply.data)


def _command_name(own: list[str]) -> str | None:
    previous = ["", *own]
    words = (w for w, before in zip(own, previous, strict=False) if before != "--lang")
    return next((word for word in words if not word.startswith("-")), None)


def _dispatch(name: str | None, arguments: list[str]) -> Reply:
    if os.name != "posix":
        raise DetourError(say("cli.platform"), "UNSUPPORTED_PLATFORM")
    if name == "help" and arguments[-1] in COMMANDS:
        name, arguments = arguments[-1], [arguments[-1], "--help"]
    if name not in COMMANDS or name is None:
        from detour.cli.overview import overview

        return overview(name, arguments)
    catch_stop_signals()
    if arguments[:2] == ["run", "--"]:  # nothing to parse, and argparse is a tenth of the time
        from detour.cli.run import execute_bare

        return execute_bare(arguments[2:])
    arguments.remove(name)
    module, parser = command_module(name), parser_for(name)
    parse = getattr(module, "parse", None)
    args = parse(parser, arguments) if parse else parser.parse_args(arguments)
    if args.lang:
        choose_language(args.lang)
    reply: Reply = module.execute(args)
    return reply


def choose_language(name: str) -> None:
    if not (language := known_language(name)):
        raise UsageError(say("cli.language", language=name, known=LANGUAGES))
    use_language(language)


def _refusal(error: DetourError, as_json: bool, exit_code: int) -> Reply:
    from detour.core.redaction import redact

    if not as_json and error.error_type != "INTERRUPTED":
        tell(error.message)
    return Reply(error.as_json() | {"message": redact(str(error))}, "", exit_code)


def _interrupt(number: int, _frame: object) -> None:
    raise Interrupted(number)


def _die_by(number: int) -> None:
    """A shell loop stops on Ctrl-C only if its child died by the signal, not with status 130."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError):  # SIGKILL takes no handler
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
