"""rustfmt as a filter, with the toolchain, edition and settings that the step gave it."""

import re
from codecs import BOM_UTF8
from functools import cached_property
from pathlib import Path

from detour.ecosystems.rust.cargo import toolchain_of
from detour.ecosystems.rust.manifests import edition_of
from detour.fix.linters import Linter, Profile
from detour.fix.proposal import Situation
from detour.fix.tool_calls import ToolCall, bare_call, calls_to

_RUSTFMT = Profile("rustfmt", valued="--config --config-path --edition --style-edition")


class Rustfmt:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation

    @cached_property
    def _direct(self) -> list[ToolCall]:
        return calls_to(self._situation, "rustfmt")

    @cached_property
    def _call(self) -> ToolCall:
        by_cargo = [each for each in calls_to(self._situation, "cargo") if "fmt" in each.words]
        beside = (  # the rustfmt of that very cargo
            each._replace(launcher=tuple(str(Path(w).with_name("rustfmt")) for w in each.launcher))
            for each in by_cargo
        )
        return next(iter([*self._direct, *beside]), bare_call(self._situation))

    def format(self, path: Path, data: bytes) -> bytes:
        call = self._call
        program = call.launcher if call.launcher and Path(call.launcher[0]).exists() else ()
        options = [
            f"--config-path={call.folder / word.partition('=')[2]}"
            if "--config-path" in word
            else word
            for word in call.read(_RUSTFMT).options
        ]
        if not self._direct and (edition := edition_of(path, self._situation.root)):
            options += [f"--edition={edition}"] * ("--edition" not in " ".join(options))
        argv = (*toolchain_of(call._replace(launcher=program or ("rustfmt",))), *options)
        # From stdin it takes the settings of the folder that it runs in, and visits no module.
        tool = Linter(_RUSTFMT, argv, path.parent, call.env)
        result = tool.format(path, data)
        bom, is_crlf = BOM_UTF8 * data.startswith(BOM_UTF8), data.partition(b"\n")[0][-1:] == b"\r"
        if not (bom or is_crlf) or not _chooses_line_ends(tool, path):
            return result
        # Left to choose, it drops a BOM and CRLF, though its check accepts both.
        return bom + re.sub(rb"\r?\n", b"\r\n" if is_crlf else b"\n", result.removeprefix(bom))


def _chooses_line_ends(tool: Linter, path: Path) -> bool:
    if given := re.findall(r"newline_style=(\w+)", " ".join(tool.argv)):  # these it does not print
        return bool(given[-1].lower() == "auto")
    return 'newline_style = "Auto"' in tool.run("--print-config=current", str(path)).text
