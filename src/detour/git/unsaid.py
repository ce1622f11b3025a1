"""Causes that the output leaves out, and that the repository shows."""

import os
import re
from pathlib import Path

from detour.core.model import Diagnosis, Failure, Finding
from detour.core.repeating import is_git_only
from detour.core.shell import commands
from detour.git.calls import git
from detour.host.project_files import read_text

_MARKER = "<<<<<<< "
_MAX_FILES = 50
_MAX_BYTES = 32 * 2**20
# All that git says where it does not name the lock, and the kind and the file of that lock.
_HINTS = {
    "Cannot save the current status": ("stale-ref-lock", "refs/stash.lock"),
    "could not lock config file": ("stale-config-lock", "config.lock"),
    **dict.fromkeys(
        ("Cannot autostash", "stash failed", "could not write index", "The stash entry is kept"),
        ("stale-index-lock", "index.lock"),
    ),
}


def unsaid_cause(cwd: Path, failure: Failure, diagnosis: Diagnosis) -> Diagnosis | None:
    if diagnosis.kind == "local-changes-overwritten":
        findings = _hidden_edits(cwd, diagnosis)
    elif any(each.tool == "git" for each in diagnosis.findings) or _only_git_ran(failure):
        findings = _lock(cwd, failure, diagnosis)
    else:
        findings = _markers(cwd, failure, diagnosis)
    if not findings:
        return None
    kind = findings[0].kind
    return Diagnosis.of(kind, tuple(findings))._replace(hidden=diagnosis.hidden)


def _only_git_ran(failure: Failure) -> bool:
    return "git" in failure.command and is_git_only(failure.command)


def _lock(cwd: Path, failure: Failure, diagnosis: Diagnosis) -> list[Finding]:
    """Git 2.39 gives up a stash without a word, and asks for the commit of a merge not made."""
    from detour.diagnose.tools.git import NO_INDEX

    lines = failure.output.splitlines()
    if diagnosis.kind not in ("unknown", "merge-conflict"):
        return []
    if said := next((line for line in lines if line.endswith(NO_INDEX)), None):
        is_left = _exists(cwd, "index.lock") or _exists(cwd, "MERGE_HEAD")
        return [Finding("stale-index-lock", "git", said)] if is_left else []
    hints = [(line, *lock) for line in lines for words, lock in _HINTS.items() if words in line]
    if not lines and any(each.git_verb == "stash" for each in commands(failure.command)):
        hints = [("index.lock", "stale-index-lock", "index.lock")]
    return [
        Finding(kind, "git", said, path)
        for said, kind, name in (hints[:1] if diagnosis.kind == "unknown" else ())
        if (path := _exists(cwd, name))
    ]


def _exists(cwd: Path, name: str) -> str | None:
    """The path of one of git's own files, if it is there."""
    found = git(cwd, "rev-parse", "--git-path", name.removesuffix(".lock"))
    path = found.text + ".lock" * name.endswith(".lock")
    return path if found.ok and os.path.lexists(cwd / path) else None


def _hidden_edits(cwd: Path, diagnosis: Diagnosis) -> list[Finding]:
    """Each finding's `name` is the flag, and its path counts from `cwd`."""
    listed = [each for each in diagnosis.findings if each.path][:_MAX_FILES]
    if not listed:
        return []
    paths = (f":(top,literal){each.path}" for each in listed if "\0" not in each.path)
    rows = git(cwd, "ls-files", "-z", "-v", "--", *paths).text.split("\0")[:-1]
    flags = {
        "skip-worktree": [row[2:] for row in rows if row[0] in "sS"],
        "assume-unchanged": [row[2:] for row in rows if row[0].islower()],
    }
    said = listed[0].message
    return [
        Finding("hidden-changes", "git", said, path, name=flag)
        for flag, paths in flags.items()
        for path in paths
    ]


def _markers(cwd: Path, failure: Failure, diagnosis: Diagnosis) -> list[Finding]:
    """A tool has named a file that git left in conflict. Only these findings have a line."""
    unmerged = git(cwd, "ls-files", "-z", "--unmerged", ":/")
    names = dict.fromkeys(row.partition("\t")[2] for row in unmerged.text.split("\0")[:-1])
    # Where the tool's findings are read, a file that is merely listed beside them is not the cause.
    placed = "\n".join(f"{each.path} {each.message}" for each in diagnosis.findings if each.path)
    said = failure.output if _MARKER in failure.output or not placed else placed
    words = set(re.findall(r"[\w.@+-]*\w", said)) if names else ()
    named = [name for name in names if re.split(r"[^\w.@+-]", name)[-1] in words]
    findings = []
    for name in named[:_MAX_FILES]:
        lines = enumerate(read_text(cwd / name, _MAX_BYTES).split("\n"), 1)
        if marker := next((each for each in lines if each[1].startswith(_MARKER)), None):
            findings.append(Finding("merge-conflict", "git", marker[1].strip(), name, marker[0]))
    return findings
