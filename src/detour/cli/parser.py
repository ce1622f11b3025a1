"""An argument parser that reports wrong usage as any other error, and so in JSON too."""

import argparse
from typing import NoReturn

from detour.core.errors import UsageError
from detour.text import say


class Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100)  # measuring the terminal would import shutil


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(say("cli.usage", problem=message, command=self.prog))
