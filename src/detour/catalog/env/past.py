"""Advice from git's history, in any language: where a name went, and what was already there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from detour.core.tools import ECOSYSTEMS
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.git.calls import CHANGED_LINES, git
from detour.text import Message, say

_SOURCES = tuple(f":/*{suffix}" for row in ECOSYSTEMS.values() for suffix in row.suffixes)
_QUOTED = r"""['"`](?:\w+::)*([\w$]+)['"`]"""
_LACKED = re.compile(
    r"(?:[Cc]annot (?:find|import) (?:name|function|type|value|struct|trait|macro)[a-z ,]*"
    r"|no (?:[a-z]+ ){1,4}named|no field|unresolved import|no exported member|has no attribute"
    rf"|[Ee]xport named|No matching export in \S+ for import) {_QUOTED}"
    rf"|{_QUOTED} (?:is not exported by|is not defined|does not exist on type)"
    r"|(?<![\w$])([\w$]+)\)? is not (?:a function|defined)|undefined: (?:\w+\.)?(\w+)"
    r"|has no field or method (\w+)"
)
# A variable counts only at the margin: an indented one is some function's own.
_DEFINES = (
    r"(?:\s*(?:[\w()]+ )*?"
    r"(?:fn|function|def|class|struct|enum|trait|type|interface|func(?: \(.*?\))?)"
    r"|(?:\s*pub\S* |export )?(?:const|let|var|static)) {}(?![\w$])"
)
_WORD = re.compile(r"[\w$]+|\S")
_CONVENTIONAL = re.compile(r"[a-z]+(?:\([^()]+\))?!?: \S.{0,70}$")
_RECENT, _MOST_NAMES, _MOST_FILES = 50, 3, 3
_PATIENCE = 2.0  # seconds for one question to git


class Removal(NamedTuple):
    file: str
    successor: str  # the name that the same line has now, if it has one


def hints(situation: Situation) -> Iterator[Message | None]:
    yield _vanished(situation)
    yield _untouched(situation)
    yield _usual_message(situation)


def _ask(situation: Situation, *args: str, stdin: str = "") -> str:
    done = git(
        situation.root, "-c", "core.quotePath=false", *args, stdin=stdin.encode(), timeout=_PATIENCE
    )
    return done.text if done.ok else ""


def _vanished(situation: Situation) -> Message | None:
    """A rebase brings in a colleague's rename with no conflict, and no compiler can say so."""
    output = printed(situation)
    lacked = (match[match.lastindex or 0] for match in _LACKED.finditer(output))
    recent = ""
    for name in list(dict.fromkeys(lacked))[:_MOST_NAMES]:
        defines = re.compile(_DEFINES.format(re.escape(name)))
        now = _ask(situation, "grep", "--untracked", "-hIwF", "-e", name, "--", *_SOURCES)
        if not now or any(map(defines.match, now.splitlines())):
            continue
        touching = (*CHANGED_LINES, f"-G{re.escape(name)}")
        patch = _ask(situation, "diff", *touching, "HEAD", "--", *_SOURCES)
        if gone := removal(patch, defines, name):
            is_told = gone.successor and gone.successor in _WORD.findall(output)
            return None if is_told else _went(name, gone, say("drift.uncommitted"))
        recent = recent or _ask(situation, "rev-list", "--no-merges", f"-{_RECENT}", "HEAD")
        log = ("log", "--no-walk", "--stdin", "--format=%x00%h %s (%an)", "-p", *touching)
        for commit in _ask(situation, *log, "--", *_SOURCES, stdin=recent).split("\0")[1:]:
            title, _, patch = commit.partition("\n")
            if gone := removal(patch, defines, name):
                return _went(name, gone, say("drift.commit", commit=title[:150]))
    return None


def _went(name: str, gone: Removal, by: Message) -> Message:
    key = "drift.renamed" if gone.successor else "drift.removed"
    return say(key, name=name, file=gone.file, new=gone.successor, by=by)


def removal(patch: str, defines: re.Pattern[str], name: str) -> Removal | None:
    """Where a patch takes out a name's definition."""
    file = ""
    for hunk in re.split(r"(?m)^(?=@@ |diff --git )", patch):
        if hunk.startswith("diff --git "):
            file = "".join(re.findall(r"(?m)^--- (.*?)\t?$", hunk))
            continue
        lines = hunk.splitlines()
        added = [_WORD.findall(line[1:]) for line in lines if line.startswith("+")]
        for line in (each[1:] for each in lines if each.startswith("-")):
            if defines.match(line):
                old = _WORD.findall(line)
                at = old.index(name)
                same_length = (new for new in added if len(new) == len(old))
                alike = [e[at] for e in same_length if [*e[:at], name, *e[at + 1 :]] == old]
                is_renamed = len(alike) == 1 and _keeps_body(lines, line, name, alike[0])
                return Removal(file, alike[0] if is_renamed else "")
    return None


def _keeps_body(hunk: list[str], definition: str, name: str, successor: str) -> bool:
    """With another first line too, it may be a different function that took the same place."""
    following = "".join(hunk[hunk.index(f"-{definition}") + 1 :][:1])
    return not following.startswith("-") or f"+{following[1:].replace(name, successor)}" in hunk


def _untouched(situation: Situation) -> Message | None:
    """A newer or stricter linter objects to old code, which is easily taken for one's own."""
    findings = [each for each in situation.findings if each.tool != "hook"]
    if not findings or any(each.kind != "lint-errors" for each in findings):
        return None
    paths = [situation.locate(each) for each in dict.fromkeys(each.path for each in findings)]
    trunk = _ask(situation, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    if not all(paths) or not (base := trunk and _ask(situation, "merge-base", "HEAD", trunk)):
        return None
    listings = (("diff", "--name-only", "-z", base), ("ls-files", "-oz", "--exclude-standard"))
    changed = {name for each in listings for name in _ask(situation, *each).split("\0")} - {""}
    files = [situation.relative(path) for path in paths if path]
    if not changed or not changed.isdisjoint(files):
        return None
    if not set(files) <= set(situation.worktree.names):
        return None  # git cannot say whether an ignored file has changed
    shown = [*files[:_MOST_FILES], *["..."] * (len(files) > _MOST_FILES)]
    return say("drift.untouched", files=shown, trunk=trunk)


def _usual_message(situation: Situation) -> Message | None:
    """To a message with no `type:`, commitlint answers that its type and its subject are empty."""
    if "[type-empty]" not in printed(situation):
        return None
    subjects = _ask(situation, "log", f"-{_RECENT}", "--format=%s").splitlines()
    # With no such commit, the project's settings may ask for another form.
    example = next(filter(_CONVENTIONAL.match, subjects), None)
    return say("drift.conventional", example=example) if example else None
