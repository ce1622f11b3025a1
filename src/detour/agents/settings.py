"""The files in which an agent is set up: its settings, and those with one line of Detour's."""

import codecs
import json
import os
import tomllib
from collections import Counter
from typing import Any, NoReturn

from detour.agents import json_text, toml_text
from detour.agents.agent import Agent
from detour.shell.user_files import MADE_IT, UserFile
from detour.text import say

Table = dict[str, Any]


class MarkedLine(UserFile):
    """A start-up file, or one of variables, in which one agent has at most one line.

    The line goes first: many such files return early, and what the user wrote should win.
    """

    def __init__(self, file: str, agent: Agent) -> None:
        super().__init__(file)
        self._mark = f"  # detour install {agent.name} --repair".encode()
        # To a shell, a BOM is part of a word, and before `if` it would spoil the whole file.
        has_bom = file.endswith(".env") and (self.before or b"").startswith(codecs.BOM_UTF8)
        self._bom = codecs.BOM_UTF8 * has_bom
        self._lines = (self.before or b"").removeprefix(self._bom).splitlines(keepends=True)
        self._own = next((line for line in self._lines if self._mark in line), None)
        self.line = self._own and os.fsdecode(self._own.partition(self._mark)[0])

    @property
    def after(self) -> bytes | None:
        is_ours = self.before is None or any(MADE_IT in line for line in self._lines)
        lines, first = list(self._lines), b"".join(self._lines[:1])
        at = int(first.startswith(b"#!") and first.endswith(b"\n"))
        if self._own:
            lines.pop(at := lines.index(self._own))
        if self.line:
            lines.insert(at, os.fsencode(self.line) + self._mark + MADE_IT * is_ours + b"\n")
        return self._bom + b"".join(lines) if lines or not is_ours else None


class Settings(UserFile):
    """An agent's JSON or TOML, or the JSON inside Detour's plug-in."""

    def __init__(self, file: str, agent: Agent) -> None:
        super().__init__(file)
        self.agent, self._is_toml = agent, file.endswith(".toml")
        try:
            whole = (self.before or b"").decode()
            self._text = whole.removeprefix("\ufeff")
            self._around = whole[: len(whole) - len(self._text)], ""
            if file.endswith(".js"):
                self._around, self._text = agent.plugin, self._json_in_plugin()
            self.data: Table = self._parse()
        except UnicodeDecodeError:
            self.refuse(say("agents.not_utf8"))
        except (ValueError, RecursionError) as error:
            self.refuse(error)

    def table(self, key: str) -> Table:
        """A top-level table; if there is none, an empty one that is not part of the file."""
        found = self.data.get(key, {})
        if not isinstance(found, dict):
            self.refuse(say("agents.wrong_shape", key=key))
        return found

    @property
    def after(self) -> bytes | None:
        """A file that is left as Detour would have begun it is removed."""
        text: str | None = self._text
        if self.data != self._parse():
            respell = toml_text.respell if self._is_toml else json_text.respell
            text = respell(self._text if self._is_toml else self._json_text, self.data)
            if text in ("", "{}\n") and not self.path.is_symlink():
                return None
        if text is None:
            self.refuse(say("agents.odd_layout"))
        return None if self.before is None and not text else text.join(self._around).encode()

    def _json_in_plugin(self) -> str:
        """The code around it is Detour's, and is written afresh."""
        if not self._text:
            return ""
        _, found, rest = self._text.partition(self.agent.plugin[0].rpartition("\n")[2])
        if not found:
            self.refuse(say("agents.not_our_plugin"))
        return rest[: json.JSONDecoder().raw_decode(rest)[1]] + "\n"

    @property
    def _json_text(self) -> str:
        return self._text if self._text.strip() else "{}\n"

    def _parse(self) -> Table:
        if self._is_toml:
            return tomllib.loads(self._text)
        text = self._json_text
        text = json_text.without_comments(text) if self.agent.allows_comments else text
        data = json.loads(text, object_pairs_hook=self._once_each, parse_constant=self._not_json)
        if not isinstance(data, dict):
            self.refuse(say("agents.not_an_object"))
        return data

    def _not_json(self, word: str) -> NoReturn:
        self.refuse(say("agents.not_json", word=word))

    def _once_each(self, pairs: list[tuple[str, Any]]) -> Table:
        for key, count in Counter(key for key, _ in pairs).most_common(1):
            if count > 1:
                self.refuse(say("agents.key_twice", key=key[:80]))
        return dict(pairs)
