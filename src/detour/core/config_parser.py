"""The text of a config file to its values. A mistake names the file, the key and the nearest."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from detour.core.config import DEFAULT_FLOW, Config, CustomDetour, UserConfig
from detour.core.errors import ConfigError
from detour.core.model import MAX_ATTEMPTS, Argv, Step, is_time_limit
from detour.text import Message, say

MOST_ATTEMPTS = 10
MOST_DOTS = 500  # on one line: tomllib's time is quadratic in the parts of a dotted key
_STEP_KEYS = {"run", *Step._fields} - {"argv", "cwd", "env"}
_DETOUR_KEYS = ("match", "regex", "fix", "verify", "changes", "safety", "description")
_OTHER_TOOLS_KEYS = {"command": "run", "cmd": "run", "script": "run", "name": "id"}
# A function of one of these names would hide a built-in that the functions use, or Detour itself.
_SHELLS_OWN = frozenset(
    {"builtin", "cd", "command", "detour", "echo", "eval", "exec", "false", "hash", "kill"}
    | {"printf", "pwd", "read", "set", "test", "time", "true", "type", "which"}
)
_NEEDS_TRUST = {
    "detours": "detours",
    "fallback_agent": "fallback",
    "notify": "notify",
    "fixture_templates": "fixtures",
    "packages": "packages",
    "merge_check": "merge",
    "install_scripts": "node",
}


def _document(text: str, file: str, keys: Collection[str]) -> "_Table":
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > MOST_DOTS:
            raise ConfigError(say("config.too_dotted", file=file, line=number, most=MOST_DOTS))
    try:
        return _Table(tomllib.loads(text), file, "", keys)
    except (ValueError, RecursionError) as error:
        raise ConfigError(say("config.not_toml", file=file, error=error)) from None


def parse_user_config(text: str, file: str) -> UserConfig:
    top = _document(text, file, UserConfig._fields)
    allow, watch, unwatch = (top.names(key) for key in ("allow", "watch", "unwatch"))
    for name in watch:
        if name in _SHELLS_OWN or not re.fullmatch(r"\w[\w.+-]{0,63}", name, re.ASCII):
            top.refuse("watch", say("config.wants_program", name=name[:80]))
    detours = tuple(_detour(*each) for each in top.tables("detours", _DETOUR_KEYS).items())
    return UserConfig(bool(top.flag("yes")), frozenset(allow), watch, unwatch, detours)


def parse_config(text: str, file: str) -> Config:
    """Steps run in the folder of `file`."""
    top = _document(text, file, ("steps", "flows", *_NEEDS_TRUST.values()))
    flows = {name: _steps(flow) for name, flow in top.tables("flows", ("steps",)).items()}
    if "steps" in top.data:
        if DEFAULT_FLOW in flows:
            top.refuse("steps", say("config.twice", name=DEFAULT_FLOW))
        flows = {DEFAULT_FLOW: _steps(top), **flows}
    packages, fixtures = top.table("packages", None), top.tables("fixtures", ("template",))
    return Config(
        flows=flows,
        detours=tuple(_detour(*each) for each in top.tables("detours", _DETOUR_KEYS).items()),
        fallback_agent=top.table("fallback", ("agent",)).command("agent", ()),
        notify=_notify(top),
        fixture_templates={name: table.text("template") for name, table in fixtures.items()},
        packages={name: packages.text(name) for name in packages.data},
        merge_check=top.table("merge", ("check",)).command("check", ()),
        install_scripts=bool(top.table("node", ("install_scripts",)).flag("install_scripts")),
    )


def untrusted(config: Config) -> tuple[Config, tuple[str, ...]]:
    """The part of a config that needs no trust, and the names of the sections left out."""
    skipped = tuple(name for field, name in _NEEDS_TRUST.items() if getattr(config, field))
    return Config(flows=config.flows), skipped


def nearest(word: str, known: Collection[str]) -> str:
    return difflib.get_close_matches(word[:100].lower(), sorted(known), 1, 0)[0]


class _Table:
    def __init__(self, data: object, file: str, name: str, keys: Collection[str] | None) -> None:
        self.file, self.name = file, name
        if not isinstance(data, dict):
            self.refuse("", say("config.wants_table"))
        self.data: Mapping[str, Any] = data
        for key in data:
            if keys and key not in keys:
                meant = nearest(_OTHER_TOOLS_KEYS.get(key) or key, keys)
                self.refuse(key, say("config.unknown_key", nearest=meant, known=sorted(keys)))

    def path(self, key: str) -> str:
        return ".".join(filter(None, (self.name, key)))

    def refuse(self, key: str, problem: Message) -> NoReturn:
        raise ConfigError(say("config.at_key", file=self.file, key=self.path(key), problem=problem))

    def _get(self, key: str, default: object) -> Any:
        if key not in self.data and default is None:
            self.refuse(key, say("config.missing"))
        return self.data.get(key, default)

    def table(self, key: str, keys: Collection[str] | None) -> "_Table":
        return _Table(self.data.get(key, {}), self.file, self.path(key), keys)

    def tables(self, key: str, keys: Collection[str]) -> dict[str, "_Table"]:
        outer = self.table(key, None)
        return {name: outer.table(name, keys) for name in outer.data}

    def text(self, key: str, default: str | None = None) -> str:
        value = self._get(key, default)
        if key in self.data and not _is_text(value):
            self.refuse(key, say("config.wants_text"))
        return str(value)

    def choice(self, key: str, *choices: str) -> Any:
        """One of `choices`; the first is the default."""
        if (value := self.text(key, choices[0])) not in choices:
            self.refuse(
                key, say("config.wants_choice", value=value, nearest=nearest(value, choices))
            )
        return value

    def flag(self, key: str) -> bool | None:
        value = self.data.get(key)
        if value is not None and not isinstance(value, bool):
            self.refuse(key, say("config.wants_flag"))
        return value

    def seconds(self, key: str) -> float | None:
        value = self.data.get(key)
        if value is not None and (isinstance(value, bool) or not is_time_limit(value)):
            self.refuse(key, say("config.wants_seconds"))
        return value

    def words(self, key: str, problem: Message) -> Argv:
        value = self.data[key]
        if not isinstance(value, list) or not all(
            isinstance(w, str) and "\0" not in w for w in value
        ):
            self.refuse(key, problem)
        return tuple(value)

    def names(self, key: str) -> Argv:
        return self.words(key, say("config.wants_names")) if key in self.data else ()

    def command(self, key: str, default: Argv | None = None) -> Argv:
        value = self._get(key, default)
        if key not in self.data:
            return ()
        argv = (
            ("sh", "-c", value) if _is_text(value) else self.words(key, say("config.wants_command"))
        )
        if not argv or not argv[0]:
            self.refuse(key, say("config.wants_command"))
        return argv


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _notify(top: _Table) -> Argv:
    if isinstance(top.data.get("notify"), dict):
        return top.table("notify", ("command",)).command("command")
    return top.command("notify", ())


def _steps(flow: _Table) -> tuple[Step, ...]:
    listed = flow.data.get("steps")
    if not isinstance(listed, list) or not listed:
        flow.refuse("steps", say("config.wants_steps", name=flow.path("steps")))
    steps: dict[str, Step] = {}
    for number, data in enumerate(listed, 1):
        table = _Table(data, flow.file, f"{flow.path('steps')}[{number}]", _STEP_KEYS)
        step = _step(table, number)
        if steps.setdefault(step.id, step) is not step:
            table.refuse("id", say("config.twice", name=step.id))
    return tuple(steps.values())


def _step(table: _Table, number: int) -> Step:
    attempts = table.data.get("max_attempts", MAX_ATTEMPTS)
    if type(attempts) is not int or not 0 <= attempts <= MOST_ATTEMPTS:
        table.refuse("max_attempts", say("config.wants_attempts", most=MOST_ATTEMPTS))
    return Step(
        id=table.text("id", f"step-{number}"),
        argv=table.command("run"),
        type=table.text("type", "step"),
        cwd=os.path.dirname(table.file),
        timeout=table.seconds("timeout"),
        idle_timeout=table.seconds("idle_timeout"),
        max_attempts=attempts,
        on_limit=table.choice("on_limit", "escalate", "advance"),
        repeat=table.flag("repeat") is not False,
        needs_upstream=bool(table.flag("needs_upstream")),
    )


def _detour(name: str, table: _Table) -> CustomDetour:
    if ("match" in table.data) == ("regex" in table.data):
        table.refuse("match", say("config.wants_signature"))
    try:
        re.compile(table.text("regex", ""))
    except (re.error, RecursionError, OverflowError) as error:
        table.refuse("regex", say("config.bad_regex", error=error))
    changes = table.words("changes", say("config.wants_globs")) if "changes" in table.data else None
    if any(glob.startswith("/") or ".." in glob.split("/") for glob in changes or ()):
        table.refuse("changes", say("config.wants_globs"))
    return CustomDetour(
        id=name,
        fix=table.command("fix"),
        directory=os.path.dirname(table.file),
        match=table.text("match", ""),
        regex=table.text("regex", ""),
        verify=table.command("verify", ()),
        changes=changes,
        safety=table.choice("safety", "confirm", "auto", "manual"),
        description=table.text("description", ""),
    )
