"""An argument parser that reports wrong usage as any other error, and so in JSON too."""

import argparse
from typing import Any, NoReturn

from detour.core.errors import UsageError
from detour.text import say


class Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100)  # measuring the terminal would import shutil


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        super().__init__(prog, formatter_class=Help, allow_abbrev=False, **settings)

    def format_help(self) -> str:
        from detour.cli.descriptions import DESCRIPTIONS

        self.description = DESCRIPTIONS[self.prog.removeprefix("detour ")]
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise UsageError(say("cli.usage", problem=message, command=self.prog))
