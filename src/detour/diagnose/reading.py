"""Run the readers over one failure, weigh what they saw, and name the kind."""

import sys
from collections.abc import Callable, Iterable
from itertools import islice

from detour.core.kinds import KINDS, strongest
from detour.core.model import Diagnosis, Failure, Finding
from detour.diagnose import status
from detour.diagnose.plain import MAX_OUTPUT
from detour.diagnose.reach import reach_of
from detour.diagnose.screen import CUES, VIEWERS, may_be_json
from detour.diagnose.transcript import Clue, Transcript
from detour.diagnose.weighing import weigh

MAX_FINDINGS = 2_000
_MAX_CLUES = 20_000  # taken from one reader
_LAST_RESORT = "verdicts"
_SHORT = 6  # lines
_OF_VIEWERS = ("shell", "dialects", "machine")
_STOPS_A_VIEWER = ("not-a-repository", "dubious-ownership", "no-upstream-branch")


def read_failure(failure: Failure) -> Diagnosis:
    out = Transcript(failure)
    clues = _guarded(out, "forensics", _forensics) or weigh(out, _own_clues(out))
    kind = strongest(clue.kind for clue in clues)
    read = [_located(out, clue) for clue in clues]
    findings = _bounded(read)
    is_complete = len(findings) < MAX_FINDINGS and len(failure.output) <= MAX_OUTPUT
    reach = reach_of(out, read, is_complete and not out.broken)
    signature = _signature(kind, [clue.finding for clue in clues if clue.kind == kind])
    unreported = failure.exit_code == 0 or (
        failure.exit_code is None and bool(status.masked(out.commands))
    )
    hidden = unreported and bool(findings)
    return Diagnosis(kind, findings, signature, hidden, out.cut_short, reach, tuple(out.broken))


def _forensics(out: Transcript) -> list[Clue]:
    if out.failure.exit_code == 0 or not may_be_json(out.failure.output):
        return []
    if out.commands and all(map(status.only_shows, out.commands)):
        return []
    from detour.diagnose.forensics import read_forensics

    return [Clue(0, finding) for finding in read_forensics(out.failure.output)]


def _own_clues(out: Transcript) -> list[Clue]:
    """What this command's tools reported, as opposed to text that it only displayed."""
    exit_code = out.failure.exit_code
    suspects = status.masked(out.commands) if exit_code == 0 else out.commands
    if exit_code == 0 and not suspects:
        return []
    if " -l " in out.failure.command and not any(out.lines):
        from detour.diagnose.tools.gofmt import read_silence

        return _guarded(out, "gofmt", read_silence)
    speakers = [command for command in suspects if command.program not in ("exit", "false")]
    tools = [command for command in speakers if not status.only_shows(command)]
    if speakers and not tools:
        programs = {command.program for command in suspects}
        return [clue for clue in _read_viewers(out) if _is_a_viewers_own(out, clue, programs)]
    history = tools and all(map(status.shows_history, tools))
    readers = ("git", *_OF_VIEWERS) if history else [name for name in CUES if name != _LAST_RESORT]
    clues = [clue for reader in readers for clue in _read(out, reader)]
    if history:
        return [clue for clue in clues if _stopped_a_viewer(out, clue)]
    if not exit_code and all(clue.notice for clue in clues):
        clues += _read(out, _LAST_RESORT)
    elif not clues:  # the status has told that it failed, but not what kind of checker did
        clues = [clue for clue in _read(out, _LAST_RESORT) if clue.headline]
    named = {clue.at for clue in clues if clue.finding.kind != "unknown"}
    clues = [clue for clue in clues if clue.at not in named or clue.finding.kind != "unknown"]
    return sorted(clues, key=lambda clue: clue.at)


def _read_viewers(out: Transcript) -> list[Clue]:
    return [clue for reader in _OF_VIEWERS for clue in _read(out, reader)]


def _is_a_viewers_own(out: Transcript, clue: Clue, programs: set[str]) -> bool:
    """The viewer itself may be absent, lack an option or a login, or never have been started."""
    finding = clue.finding
    if finding.kind == "zsh-syntax":
        return finding.name in out.failure.command
    if finding.tool == "machine":
        is_all_it_said = clue.at < _SHORT and len(out.lines) < 2 * _SHORT
        return finding.kind == "login-expired" and is_all_it_said and not programs <= VIEWERS
    return (finding.code or finding.name) in programs


def _stopped_a_viewer(out: Transcript, clue: Clue) -> bool:
    """`git log`, `show` and the like fail in few ways. Git's other words there are on display."""
    if clue.finding.tool == "machine":
        return clue.at == 0 and clue.kind == "developer-tools-missing"
    if not out.failure.exit_code:
        return clue.at == 0 and clue.kind in _STOPS_A_VIEWER
    return clue.finding.tool != "git" or clue.notice or clue.kind in ("unknown", *_STOPS_A_VIEWER)


def _read(out: Transcript, reader: str) -> list[Clue]:
    def read(out: Transcript) -> Iterable[Clue]:
        name = f"{__package__}.tools.{reader}"
        __import__(name)
        return islice(sys.modules[name].read(out), _MAX_CLUES)

    is_cued = any(cue in out.text for cue in CUES.get(reader, ()))
    return _guarded(out, reader, read) if is_cued else []


def _guarded(
    out: Transcript, reader: str, read: Callable[[Transcript], Iterable[Clue]]
) -> list[Clue]:
    """A reader that raises costs its own findings, and no other's."""
    try:
        return list(read(out))
    except Exception as error:
        out.broken.append(f"{reader}: {type(error).__name__}")
        return []


def _located(out: Transcript, clue: Clue) -> Finding:
    finding = clue.finding
    if finding.tool == "git":
        return finding  # git counts from the top of the worktree, wherever it ran
    path = out.locate(clue.at, finding.path)
    return finding if path == finding.path else finding._replace(path=path)


def _bounded(findings: list[Finding]) -> tuple[Finding, ...]:
    """Each finding once, in order. Past the limit, every kind keeps an equal share."""
    unique = list(dict.fromkeys(findings))
    seen: dict[str, int] = {}
    ranks = []
    for at, finding in enumerate(unique):
        seen[finding.kind] = seen.get(finding.kind, 0) + 1
        ranks.append((seen[finding.kind], at))
    return tuple(unique[at] for at in sorted(at for _, at in sorted(ranks)[:MAX_FINDINGS]))


def _signature(kind: str, findings: list[Finding]) -> dict[str, object]:
    signature: dict[str, object] = {"type": kind.replace("-", "_")}
    if kind == "unknown":
        return signature
    unique = list(dict.fromkeys(findings))
    if KINDS[kind].from_checkers:
        signature["errors"] = len(unique)
    if kind == "lint-errors":
        signature["fixable"] = sum(finding.fixable for finding in unique)
    elif kind == "merge-conflict":
        signature["files"] = list(dict.fromkeys(each.path for each in unique if each.path))[:20]
    elif names := list(dict.fromkeys(each.name for each in unique if each.name)):
        signature["names"] = names[:20]
    return signature
