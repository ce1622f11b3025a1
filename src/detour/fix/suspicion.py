"""For a cause that no output names: whether a failure bears on what the checkout shows."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar, cast

from detour.core.model import Failure
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose import diagnose
from detour.diagnose.digest import fingerprint
from detour.diagnose.plain import plain_lines
from detour.diagnose.screen import both_ends
from detour.fix.proposal import Situation

_Found = TypeVar("_Found")
_READ = 200_000  # characters of the output
_MOST_FILES = 50
_ASSERTION = re.compile(r"AssertionError|assert |Error: expect\(|expect\(|Expected ")


def once(look: Callable[[Situation], _Found]) -> Callable[[Situation], _Found]:
    """Look once per failure: each has a `Worktree` of its own."""

    @functools.wraps(look)
    def remembering(situation: Situation) -> _Found:
        if look not in (known := situation.worktree.looks):
            known[look] = look(situation)
        return cast(_Found, known[look])

    return remembering


@once
def printed(situation: Situation) -> str:
    return "\n".join(plain_lines(both_ends(situation.failure.output, _READ))[0])


def start_of(situation: Situation) -> Path:
    """Where the line began, before any `cd` of its own."""
    return Path(situation.step.cwd or situation.cwd)


def mentions(text: str, name: str) -> bool:
    """As a whole word in any case, with `-`, `_`, `.` and `/` alike."""
    parts = re.findall(r"[^\W_]+", name.lower())
    if not parts or parts[0] not in (text := text.lower()):
        return False
    return bool(re.search(rf"(?<![^\W_]){'[-_./]'.join(parts)}(?![^\W_])", text))


def only_asserts(situation: Situation) -> bool:
    """Whether the code ran, and merely gave the wrong answer."""
    if messages := [each.message for each in situation.findings]:
        return all(map(_ASSERTION.match, messages))
    return "AssertionError" in printed(situation)


def tools_used(situation: Situation) -> set[str]:
    programs = {command.program for command in commands(situation.failure.command)}
    return programs | {finding.tool for finding in situation.findings}


def checkers_used(situation: Situation) -> set[str]:
    """Another version of one of these may judge the same code otherwise."""
    return {name for name in tools_used(situation) if tool(name).role in ("lint", "types")}


def has_crashed(situation: Situation) -> bool:
    """Whether a tool stopped before it could report on the code or its tests."""
    return all(each.kind == "unknown" and not each.test for each in situation.findings)


def is_plug_in(situation: Situation, package: str) -> bool:
    """By its name: of a tool that ran, or with types for a checker that did."""
    tools = tools_used(situation) - {"python", "node"}
    has_types = package.startswith(("types-", "@types/")) or package.endswith("-stubs")
    checks_types = any(tool(name).role == "types" for name in tools)
    words = set(re.split(r"[^a-z\d]", package))
    return (has_types and checks_types) or (package not in tools and not tools.isdisjoint(words))


def failing_files(situation: Situation, suffixes: tuple[str, ...]) -> list[Path]:
    """The project's files in the findings or, with none there, in the output and the command."""

    def located(words: Iterable[str]) -> list[Path]:
        fitting = [word for word in dict.fromkeys(words) if word.endswith(suffixes)]
        return list(filter(None, map(situation.locate, fitting[:_MOST_FILES])))

    tests = (re.split("::| > ", each.test)[0] for each in situation.findings)
    text = f"{situation.failure.command}\n{printed(situation)}".replace("file://", "")
    words = (word.strip() for word in re.split(r"""[\n:'"()]| at """, text))
    found = located([*(each.path for each in situation.findings), *tests])
    return found or located(part for word in words for part in (word, *word.split()))


def is_no_better(before: Failure, after: Failure) -> bool:
    """Whether all that failed before still fails, and in the same way."""
    return _symptoms(before) <= _symptoms(after)


def _symptoms(failure: Failure) -> set[tuple[str, str]]:
    diagnosis = diagnose(failure)
    alone = (diagnosis._replace(kind="unknown", findings=(each,)) for each in diagnosis.findings)
    found = {(each.findings[0].test, fingerprint(failure, each)) for each in alone}
    return found or {("", fingerprint(failure, diagnosis))}
