"""The project's own TypeScript, asked about text that is only in memory.

Up to version 6 that is tsserver. The native compiler has only the Language Server Protocol.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.host.marks import marked
from detour.text import say

TIMEOUT = 180.0  # for all the questions of one attempt


class Error(NamedTuple):
    code: str
    message: str
    start: int  # in the text that was shown
    said: Any  # as the server gave it, to ask about it with


class Style(NamedTuple):
    """TypeScript's own names for the preferences that it cannot tell from one file."""

    quotePreference: str
    importModuleSpecifierPreference: str
    importModuleSpecifierEnding: str
    preferTypeOnlyAutoImports: bool


class Compiler(ABC):
    line_ends: re.Pattern[str]

    def __init__(self, process: "subprocess.Popen[bytes]", root: Path, style: Style) -> None:
        self._in, self._out = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self.root, self.style, self.count = root, style, 0
        self.path, self.text = Path(), ""

    def show(self, path: Path, text: str) -> None:
        """The questions that follow are about this text, as the content of this file."""
        if (path, text) != (self.path, self.text):
            is_open, self.path, self.text = path == self.path, path, text
            self._show(is_open)

    @abstractmethod
    def _show(self, is_open: bool) -> None: ...

    @abstractmethod
    def errors(self) -> list[Error]: ...

    @abstractmethod
    def fixes(self, error: Error) -> list[str]:
        """The text after each quick fix that only edits this file."""

    @abstractmethod
    def definition(self, at: int) -> frozenset[str]:
        """Where the name at this place is declared, through every re-export."""

    def _offset(self, line: int, column: int) -> int:
        """Both count from 0, and the column in UTF-16."""
        start = [0, *(end.end() for end in self.line_ends.finditer(self.text))][line]
        units = self.text[start : start + column].encode("utf-16-le")
        return start + len(units[: 2 * column].decode("utf-16-le", "ignore"))

    def _place(self, at: int) -> tuple[int, int]:
        lines = self.line_ends.split(self.text[:at])
        return len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2

    def _edited(self, edits: list[tuple[int, int, str]]) -> str:
        text, line_end = self.text, "\r\n" if "\r\n" in self.text else "\n"
        for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
            if new.startswith("import ") and text.startswith("import", end) and start == end:
                new = new.removesuffix("\n") + "\n"  # early native builds forget to end the line
            text = text[:start] + re.sub(r"\r?\n", line_end, new) + text[end:]
        return text

    def _write(self, data: bytes) -> None:
        self._in.write(data)
        self._in.flush()

    def _read(self) -> Any:
        """Both servers put a length before each message."""
        while not (header := re.match(rb"Content-Length: (\d+)", line := self._out.readline())):
            if not line:
                raise EOFError("it ended early")
        while self._out.readline().strip():
            pass
        return json.loads(self._out.read(int(header[1])))


class _Tsserver(Compiler):
    line_ends = re.compile("\r\n|[\r\n\u2028\u2029]")

    def _ask(self, command: str, **arguments: object) -> Any:
        self.count += 1
        request = {"seq": self.count, "type": "request", "command": command, "arguments": arguments}
        self._write(json.dumps(request).encode() + b"\n")
        while (reply := self._read()).get("request_seq") != self.count:
            pass
        if not reply["success"]:
            raise ValueError(reply["message"])
        return reply.get("body")

    def _at(self, place: Mapping[str, int]) -> int:
        return self._offset(place["line"] - 1, place["offset"] - 1)

    def _show(self, is_open: bool) -> None:
        if not self.count:
            wide = {
                "includeCompletionsForModuleExports": True,
                "includePackageJsonAutoImports": "auto",
            }
            self._ask("configure", preferences=self.style._asdict() | wide)
        file = {"file": str(self.path), "fileContent": self.text, "projectRootPath": str(self.root)}
        self._ask("updateOpen", openFiles=[file])

    def errors(self) -> list[Error]:
        asked = ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")
        return [
            Error(f"TS{each['code']}", each["text"], self._at(each["start"]), each)
            for command in asked
            for each in self._ask(command, file=str(self.path))
            if each["category"] == "error"
        ]

    def fixes(self, error: Error) -> list[str]:
        span = {
            f"{end}{key.title()}": n
            for end in ("start", "end")
            for key, n in error.said[end].items()
        }
        found = self._ask(
            "getCodeFixes", file=str(self.path), errorCodes=[error.said["code"]], **span
        )
        return [
            self._edited(
                [
                    (self._at(e["start"]), self._at(e["end"]), e["newText"])
                    for e in change["textChanges"]
                ]
            )
            for fix in found
            if fix["fixName"] == "import" and len(fix["changes"]) == 1
            for change in fix["changes"]
        ]

    def definition(self, at: int) -> frozenset[str]:
        line, column = self._place(at)
        found = self._ask("definition", file=str(self.path), line=line + 1, offset=column + 1)
        return frozenset(f"{each['file']} {each['start']}" for each in found or ())


class _Native(Compiler):
    line_ends = re.compile("\r\n|[\r\n]")

    def _send(self, **message: object) -> None:
        data = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))

    def _ask(self, method: str, **params: object) -> Any:
        self.count += 1
        self._send(id=self.count, method=method, params=params)
        while "method" in (reply := self._read()) or reply.get("id") != self.count:
            if "method" in reply and "id" in reply:  # it waits for an answer
                items = (reply.get("params") or {}).get("items")
                self._send(id=reply["id"], result=items and [self._settings for _ in items])
        if "error" in reply:
            raise ValueError(reply["error"]["message"])
        return reply.get("result")

    @property
    def _settings(self) -> dict[str, object]:
        style = self.style
        preferences = style._asdict() | {
            "quoteStyle": style.quotePreference,
            "importModuleSpecifier": style.importModuleSpecifierPreference,
        }
        offline = {"automaticTypeAcquisition": {"enabled": False}}
        return {
            "preferences": preferences,
            "disableAutomaticTypeAcquisition": True,
            "tsserver": offline,
        }

    @property
    def _file(self) -> dict[str, object]:
        return {"uri": self.path.as_uri()}

    def _at(self, place: Mapping[str, int]) -> int:
        return self._offset(place["line"], place["character"])

    def _show(self, is_open: bool) -> None:
        if not self.count:
            abilities = {"workspace": {"configuration": True}}
            self._ask(
                "initialize", processId=None, rootUri=self.root.as_uri(), capabilities=abilities
            )
            self._send(method="initialized", params={})
        self.count += 1
        file, params = self._file | {"version": self.count}, {"text": self.text}
        if is_open:
            change = {"textDocument": file, "contentChanges": [params]}
            self._send(method="textDocument/didChange", params=change)
        else:
            language = "typescript" if "ts" in self.path.suffix else "javascript"
            file |= {**params, "languageId": language + "react" * self.path.suffix.endswith("x")}
            self._send(method="textDocument/didOpen", params={"textDocument": file})

    def errors(self) -> list[Error]:
        return [
            Error(f"TS{each['code']}", each["message"], self._at(each["range"]["start"]), each)
            for each in self._ask("textDocument/diagnostic", textDocument=self._file)["items"]
            if each["severity"] == 1
        ]

    def fixes(self, error: Error) -> list[str]:
        context = {"diagnostics": [error.said], "only": ["quickfix"]}
        found = self._ask(
            "textDocument/codeAction",
            textDocument=self._file,
            range=error.said["range"],
            context=context,
        )
        changes = (action.get("edit", {}).get("changes", {}) for action in found or ())
        return [
            self._edited(
                [
                    (self._at(e["range"]["start"]), self._at(e["range"]["end"]), e["newText"])
                    for e in edits
                ]
            )
            for change in changes
            if len(change) == 1
            for edits in change.values()
        ]

    def definition(self, at: int) -> frozenset[str]:
        position = dict(zip(("line", "character"), self._place(at), strict=True))
        found = self._ask("textDocument/definition", textDocument=self._file, position=position)
        places = found if isinstance(found, list) else [found] * bool(found)
        return frozenset(f"{each['uri']} {each['range']['start']}" for each in places)


@contextlib.contextmanager
def started(
    program: Argv, folder: Path, env: Mapping[str, str], style: Style
) -> Iterator[Compiler]:
    """A server ends when its input does, so none outlives even a killed Detour."""
    is_old = program[-1].endswith("tsserver")
    # Left to itself, tsserver downloads types.
    quiet = ("--disableAutomaticTypingAcquisition", "--suppressDiagnosticEvents")
    argv = [*program, *(quiet if is_old else ("--lsp", "--stdio"))]
    env = {**env, "npm_config_offline": "true"}  # should a version not know the setting for that
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    try:
        with subprocess.Popen(
            argv,
            cwd=folder,
            env=marked(env),
            stdin=pipe,
            stdout=pipe,
            stderr=nowhere,
            start_new_session=True,
        ) as process:
            deadline = threading.Timer(TIMEOUT, _end, [process.pid])
            deadline.start()
            try:
                yield (_Tsserver if is_old else _Native)(process, folder, style)
            finally:
                deadline.cancel()
                _end(process.pid)
    except (OSError, EOFError, ValueError, LookupError) as error:
        raise DetourError(
            say("node.no_answer", error=str(error).partition("\n")[0][:200])
        ) from None


def _end(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
