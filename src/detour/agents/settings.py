"""An agent's settings file, JSON or TOML: read whole, changed in memory, written only as shown."""

import json
import os
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn

from detour.agents import json_text, toml_text
from detour.agents.events import Agent
from detour.core.errors import DetourError, FileChangedError
from detour.host.diffs import unified_diff
from detour.host.files import read_if_present
from detour.host.saved_files import SavedFiles
from detour.host.swapping import look
from detour.text import say

MAX_BYTES = 64 * 2**20
Table = dict[str, Any]


class SettingsError(DetourError):
    error_type = "BAD_SETTINGS"


class Settings:
    def __init__(self, file: str, agent: Agent) -> None:
        path = self.path = Path(file)
        self.agent = agent
        self._is_toml = path.suffix == ".toml"
        try:
            if path.exists() and not (path.is_file() and path.stat().st_size <= MAX_BYTES):
                self.refuse(say("agents.not_a_file", limit=MAX_BYTES // 2**20))
            self.before = read_if_present(path)
            whole = (self.before or b"").decode()
            self._text = whole.removeprefix("\ufeff")
            self._bom = whole[: len(whole) - len(self._text)]
            self.data: Table = self._parse()
        except OSError as error:
            self.refuse(error.strerror)
        except UnicodeDecodeError:
            self.refuse(say("agents.not_utf8"))
        except (ValueError, RecursionError) as error:
            self.refuse(error)

    def refuse(self, problem: object) -> NoReturn:
        raise SettingsError(say("agents.unreadable", file=self.path, problem=problem)) from None

    def table(self, key: str) -> Table:
        """A top-level table; if there is none, an empty one that is not part of the file."""
        found = self.data.get(key, {})
        if not isinstance(found, dict):
            self.refuse(say("agents.wrong_shape", key=key))
        return found

    @property
    def after(self) -> bytes | None:
        if self.data == self._parse():
            return self.before
        if self._is_toml:
            text = toml_text.respell(self._text, self.data)
        else:
            text = json_text.respell(self._json_text, self.data)
        if text is None:
            self.refuse(say("agents.odd_layout"))
        return (self._bom + text).encode()

    @property
    def diff(self) -> str:
        return unified_diff(str(self.path).lstrip("/"), self.before, self.after)

    def require_unchanged(self) -> None:
        if read_if_present(self.path) != self.before:
            raise FileChangedError(say("agents.changed_meanwhile", file=self.path))

    def save(self) -> None:
        """A linked file, as in a dotfiles repository, stays linked."""
        target = Path(os.path.realpath(self.path))
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            files, found = SavedFiles(Path(scratch)), look(target)
            mode = found["mode"] if found else 0o600
            expected, new = (files.keep(data, mode) for data in (self.before, self.after or b""))
            if not files.put(target, expected, new):
                changed = say("agents.changed_meanwhile", file=self.path)
                raise FileChangedError(next(iter(files.remarks), changed))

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
