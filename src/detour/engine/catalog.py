"""List the detours, and turn failures that keep coming back into new ones."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from detour.catalog import custom, fallback
from detour.catalog.plugins import plugins
from detour.core.config import CustomDetour
from detour.core.errors import DetourError
from detour.core.kinds import KINDS
from detour.core.model import command_line
from detour.core.signatures import common_phrase
from detour.engine.project_config import require_config
from detour.store.config_file import find_config, load_config
from detour.store.history import StoredRun, stored_runs
from detour.store.state import find_root
from detour.text import Message, say, verbatim


class Entry(NamedTuple):
    id: str
    source: str  # "built-in", "plug-in" or "detour.toml"
    safety: str
    destructive: bool
    kinds: tuple[str, ...]
    description: Message
    active: bool = True  # otherwise it waits for `detour trust`


class Recorded(NamedTuple):
    run_id: str
    fingerprint: str
    kind: str
    command: str
    cause: list[str]
    output: str


class Recurring(NamedTuple):
    fingerprint: str
    failures: list[Recorded]


class Trial(NamedTuple):
    detour_id: str
    matched: list[Recorded]
    missed: list[Recorded]  # of the same fingerprints as those that matched


def built_in_entries() -> list[Entry]:
    kinds = defaultdict(list)
    for name, kind in KINDS.items():
        if kind.detour:
            kinds[kind.detour].append(name)
    rows = {detour: KINDS[names[0]] for detour, names in kinds.items()}
    return [
        Entry(
            name, "built-in", row.safety, row.destructive, (*kinds[name],), say(f"catalog.{name}")
        )
        for name, row in sorted(rows.items())
    ]


def entries(cwd: str) -> list[Entry]:
    found = built_in_entries() + [
        Entry(each.id, "plug-in", each.safety, each.destructive, (), verbatim(each.description))
        for each in plugins().detours
    ]
    path = find_config(cwd, find_root(cwd))
    config, active = load_config(path, assume_trust=True).config, not load_config(path).skipped
    for each in config.detours:
        about = say("custom.about", signature=each.match or each.regex, fix=command_line(each.fix))
        description = verbatim(each.description or about)
        found.append(Entry(each.id, "detour.toml", each.safety, False, (), description, active))
    if config.fallback_agent:
        about = say("custom.ask_agent", command=command_line(config.fallback_agent))
        found.append(Entry(fallback.ID, "detour.toml", "auto", False, ("unknown",), about, active))
    return found


def recorded_failures(cwd: str) -> list[Recorded]:
    return [failure for run in stored_runs(find_root(cwd)) for failure in failures_of(run)]


def failures_of(run: StoredRun) -> list[Recorded]:
    return [
        Recorded(run.id, event.fingerprint, event.kind, event.command, [*event.cause], event.output)
        for event in run.all("failure")
    ]


def recurring(cwd: str, least: int = 2) -> list[Recurring]:
    return grouped(filter(lacks_a_detour, recorded_failures(cwd)), least)


def lacks_a_detour(failure: Recorded) -> bool:
    return failure.kind == "unknown" and bool(failure.output.strip())


def grouped(failures: Iterable[Recorded], least: int = 2) -> list[Recurring]:
    """By fingerprint, the most frequent first."""
    groups = defaultdict(list)
    for failure in failures:
        groups[failure.fingerprint].append(failure)
    found = [Recurring(*group) for group in groups.items() if len(group[1]) >= least]
    return sorted(found, key=lambda group: -len(group.failures))


def draft(cwd: str, wanted: str) -> str:
    """A `[detours.NAME]` table whose signature fits every failure of one group."""
    groups = [group for group in recurring(cwd, 1) if group.fingerprint.startswith(wanted)]
    if len(groups) != 1:
        raise DetourError(say("catalog.no_such_group", name=wanted), "NO_SUCH_FAILURE")
    failures = groups[0].failures
    phrase = common_phrase(failures[-1].cause, [failure.output for failure in failures])
    if phrase is None:
        raise DetourError(say("catalog.no_phrase", name=wanted), "NO_SIGNATURE")
    name = "-".join(re.findall(r"[a-z]+", phrase.lower())[:4]) or groups[0].fingerprint
    return str(say("catalog.draft", name=name, match=json.dumps(phrase, ensure_ascii=False)))


def try_signatures(cwd: str, wanted: str) -> list[Trial]:
    """Match one declared detour, or all those of a draft file, against what is recorded."""
    is_file = Path(cwd, wanted).is_file()
    path = Path(cwd, wanted) if is_file else require_config(cwd)
    declared = load_config(path, assume_trust=True).config.detours  # nothing of it is run
    chosen = [detour for detour in declared if is_file or detour.id == wanted]
    if not chosen:
        raise DetourError(say("catalog.no_such_detour", name=wanted), "NO_SUCH_DETOUR")
    failures = recorded_failures(cwd)
    return [_trial(detour, failures) for detour in chosen]


def _trial(detour: CustomDetour, failures: list[Recorded]) -> Trial:
    fits = [custom.matches(detour, failure.output) is not None for failure in failures]
    matched = [failure for failure, fit in zip(failures, fits, strict=True) if fit]
    groups = {failure.fingerprint for failure in matched}
    others = (failure for failure, fit in zip(failures, fits, strict=True) if not fit)
    return Trial(detour.id, matched, [each for each in others if each.fingerprint in groups])
