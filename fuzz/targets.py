"""Each reader of outside input as a function of text. Only a DetourError may come out of one."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import mock

from detour.agents.clients import NAMES, agent_named
from detour.agents.events import read_event
from detour.agents.main import respond
from detour.cli.main import command_module, parser_for
from detour.core import repeating, shell
from detour.core.config_parser import parse_config
from detour.core.errors import DetourError
from detour.core.model import Failure
from detour.core.redaction import redact
from detour.diagnose import diagnose, digest, narrowing
from detour.engine import resume
from detour.engine.options import Options
from detour.merge import hunks
from detour.merge.resolve import Texts, resolve
from detour.patch.apply import apply
from detour.patch.parse import parse
from detour.store.state import state_folder

TESTS = Path(__file__).resolve().parents[1] / "tests"
BREAK = "\f"  # between the parts of one input
MERGED_FILES = ("a.py", "pyproject.toml", "package.json", "requirements.txt", "AUTHORS", "NEWS.md")
ODD_VALUES = (None, True, -1, 10**30, 1.5, "", "x", "\0\udc80{", [], [1], [[]], [{}], {}, {"x": []})


def output(text: str) -> None:
    command, _, printed = text.rpartition(BREAK)
    failure = Failure(printed, command, (1, 0, None)[len(text) % 3])
    diagnosis = diagnose(failure)
    assert not diagnosis.broken
    assert len("\n".join(digest.cause_lines(failure, diagnosis, 500)).encode()) <= 500
    digest.fingerprint(failure, diagnosis)
    narrowing.narrow_command(command, diagnosis.findings)
    digest.is_answer(failure)


def edit(text: str) -> None:
    before, _, change = text.rpartition(BREAK)
    for part in parse(change):
        apply(part, before.encode(errors="replace"))


def merge(text: str) -> None:
    parts = hunks.parse(text)
    base = "".join("".join(p.base) if isinstance(p, hunks.Hunk) else p for p in parts)
    for path in MERGED_FILES:
        resolve(path, Texts(base, *hunks.views(parts)), parts, bold=True)


def config(text: str) -> None:
    parse_config(text, "detour.toml")


def shell_line(text: str) -> None:
    shell.directory_of(text)
    shell.contains_force_push(text)
    repeating.is_repeatable(text, ())
    repeating.is_git_only(text)
    repeating.reads_stdin(text)


def redaction(text: str) -> None:
    secret = "Zq9" * 12
    assert secret not in redact(f"{text} ghp_{secret} https://me:{secret}@host {text}")


def hook(text: str) -> None:
    payload = {"tool_input": {"command": text}, "error": text}
    with suppress(ValueError, RecursionError):
        payload = json.loads(text, strict=False) if text.startswith("{") else payload
    usual = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash"}
    for agent in map(agent_named, NAMES):
        json.dumps(
            respond(read_event(agent, usual | payload | {"cwd": os.getcwd()}), ["--stop-loops"])
        )


def state(text: str) -> None:
    """Each two characters spoil or remove a field of a journal, a checkpoint or a notice."""
    _store_damaged_sample(text)
    for name in ("status", "log", "doctor", "forensics", "undo"):
        with suppress(DetourError):
            reply = command_module(name).execute(parser_for(name).parse_args([]))
            json.dumps([reply.data, str(reply.text)])
    with mock.patch.object(resume, "run_step"), mock.patch.object(resume.flows, "run_steps"):
        resume.resume(None, ".", Options())  # it reads and rolls back, but starts no step


def _store_damaged_sample(choices: str) -> None:
    recorded = (TESTS / "compatibility/format-1.json").read_text()
    sample = json.loads(recorded.replace("@ROOT@", os.getcwd()))
    files = sample["state"]
    records = {name: [*map(json.loads, files[name])] for name in files if ".json" in name}
    fields = [field for lines in records.values() for line in lines for field in _fields(line)]
    for where, what in zip(choices[:6:2], choices[1:6:2], strict=False):
        holder, key = fields[ord(where) % len(fields)]
        if (choice := ord(what) % (len(ODD_VALUES) + 1)) < len(ODD_VALUES):
            holder[key] = ODD_VALUES[choice]
        elif isinstance(holder, dict):
            holder.pop(key, None)
    files |= {name: [f"{json.dumps(line)}\n" for line in lines] for name, lines in records.items()}
    shutil.rmtree(state_folder(os.getcwd()))
    for folder, contents in ((".", sample["project"]), (state_folder(os.getcwd()), files)):
        for name, lines in contents.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text("".join(lines))


def _fields(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _fields(value[key])


TARGETS: dict[str, Callable[[str], None]] = {
    each.__name__: each
    for each in (output, edit, merge, config, shell_line, redaction, hook, state)
}


def attempt(target: str, text: str) -> None:
    """`hook` and `state` write to the current directory and to DETOUR_STATE_DIR."""
    with suppress(DetourError):
        TARGETS[target](text)
