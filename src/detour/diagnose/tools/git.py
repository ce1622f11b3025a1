"""Git, and the servers and ssh behind it."""

import re
from collections.abc import Iterator

from detour.diagnose import status
from detour.diagnose.screen import GERMAN_GIT
from detour.diagnose.tools.git_phrases import ADVICE, ENGLISH, HELPERS, KEY_WORDS, NOTICES, Phrases
from detour.diagnose.transcript import Clue, Transcript, found

_LEVEL = r"(?:(?:fatal|error|warning|hint|Schwerwiegend|Fehler|Warnung|Hinweis): )"
_BARE_WORD = r"[^\s:]++: (?:needs merge|unmerged |Permission d)"
_WILDCARD = r"(\*|\{path\}|\{name\})"
_PARTS = {"*": ".*?", "{path}": "(?P<path>.+?)", "{name}": "(?P<name>.+?)"}
_LISTS_FILES = ("local-changes-overwritten", "untracked-files-overwritten")
_LOCKS = {"index.lock": "stale-index-lock", "shallow.lock": "stale-config-lock"}
_PUSH_FAILED = ("failed to push some refs", "Fehler beim Versenden einiger Referenzen")
NO_INDEX = ("Unable to write index.", "Konnte Index nicht schreiben.")
_QUOTES_AN_ARGUMENT = ("' did not match any", "' is not a valid ", "': unknown revision")
_MAX_LISTED = 2_000
_MAX_EXCERPT = 200


def read(out: Transcript) -> Iterator[Clue]:
    said = {clue.at: clue for clue in reversed(list(_known(out)))}  # a line's first phrase wins
    named = {clue.kind for clue in said.values()}
    if ".lock'" in out.text:
        named.add("stale-index-lock")  # or another lock, or one that may not be created
    advice = _said(out, {kind: group for kind, group in ADVICE.items() if kind not in named})
    said |= {clue.at: clue for clue in advice}
    said = said or {clue.at: clue for clue in _key_words(out)}
    clues = [each for clue in said.values() for each in _refined(out, clue)]
    yield from clues
    if all(clue.notice for clue in clues):
        others = [clue for clue in _errors(out) if clue.at not in said]
        hook = len(others) == 1 and _only_a_hook_refused(out, others[0])
        yield from (clue.of_kind("hook-rejected") if hook else clue for clue in others)


def _known(out: Transcript) -> Iterator[Clue]:
    yield from _said(out, ENGLISH)
    yield from (clue._replace(notice=True) for clue in _said(out, NOTICES))
    only_git = status.tools_of(out.commands) == {"git"}
    if only_git or out.first("fatal: ", "fatal: ") or "Schwerwiegend: " in out.text:
        yield from _said(out, HELPERS)
    if any(cue in out.text for cue in GERMAN_GIT):
        from detour.diagnose.tools import git_german

        yield from _said(out, git_german.FAILURES)
        yield from (clue._replace(notice=True) for clue in _said(out, git_german.NOTICES))


def _key_words(out: Transcript) -> Iterator[Clue]:
    """Only where they are the whole text, and no other program can have printed it."""
    text = out.text.strip()
    if len(text) > _MAX_EXCERPT or any(command.program != "git" for command in out.commands):
        return
    for kind, patterns in KEY_WORDS.items():
        if match := re.fullmatch(rf"(?i){_LEVEL}?(?:{'|'.join(patterns)})\.?", text):
            yield Clue(0, found(kind, "git", match))


def _said(out: Transcript, phrases: Phrases) -> Iterator[Clue]:
    for kind, group in phrases.items():
        for phrase in group:
            parts = phrase.removesuffix("$").replace("{path}", "*").replace("{name}", "*")
            if (cue := max(parts.split("*"), key=len)) in out.text:
                for at, match in out.matches(cue, _pattern(phrase)):
                    yield Clue(at, found(kind, "git", match))


def _pattern(phrase: str) -> str:
    start, *rest = re.split(_WILDCARD, phrase)
    # Each wildcard ends for good where its following text first fits, so matching stays linear.
    pairs = zip(rest[::2], rest[1::2], strict=True)
    body = "".join(f"(?>{_PARTS[wildcard]}{_literal(text)})" for wildcard, text in pairs)
    if start.startswith("! "):  # the space before it is lost where output was trimmed
        return f" ?{_literal(start)}{body}"
    # An open start would also match a quotation, so it needs git's own level, or a bare word.
    lead = f"{_LEVEL}?" if start else f"(?:{_LEVEL}|(?={_BARE_WORD}))"
    return lead + _literal(start) + body


def _literal(text: str) -> str:
    return re.escape(text[:-1]) + "$" if text.endswith("$") else re.escape(text)


def _refined(out: Transcript, clue: Clue) -> Iterator[Clue]:
    finding = clue.finding
    if any(words in finding.message for words in _QUOTES_AN_ARGUMENT):
        yield clue.of_kind("unknown")
    elif finding.kind == "stale-index-lock" and finding.path:
        yield clue.of_kind(_lock_kind(finding.path))
    elif finding.kind == "stale-config-lock":
        yield clue._replace(finding=finding._replace(path=f"{finding.path}.lock"))
    elif finding.kind == "nothing-to-commit":
        if _may_have_committed(out):
            yield clue
    elif _is_look_alike(out, clue):
        yield Clue(clue.at, finding._replace(kind="unknown"))
    elif finding.kind in _LISTS_FILES and (paths := _listed(out, clue.at)):
        yield from (clue._replace(finding=finding._replace(path=path)) for path in paths)
    else:
        yield clue


def _is_look_alike(out: Transcript, clue: Clue) -> bool:
    if clue.kind == "push-non-fast-forward":
        return _is_fetch(out, clue.at)
    if clue.kind == "merge-conflict":  # a merge that cannot lock the index also ends in these words
        return out.line(clue.at - 1).endswith(NO_INDEX)
    return clue.kind == "auto-gc-retry" and _is_manual_gc(out)


def _is_manual_gc(out: Transcript) -> bool:
    runs = (command.git_arguments for command in out.commands)
    return any(run[:1] in (("gc",), ("maintenance",)) and "--auto" not in run for run in runs)


def _lock_kind(path: str) -> str:
    *folders, name = path.rpartition(".git/")[2].split("/")
    if {"refs", "reftable"} & set(folders) or name.endswith(("HEAD.lock", "packed-refs.lock")):
        return "stale-ref-lock"
    return _LOCKS.get(name, "unknown")


def _may_have_committed(out: Transcript) -> bool:
    """`git status`, `stash pop` and others end with the same words as a refused commit."""
    verbs = {command.git_verb for command in out.commands if command.git_arguments}
    if not verbs:
        return bool(out.failure.exit_code) or not out.commands
    if verbs.isdisjoint({"commit", "cherry-pick", "revert"}):
        return False
    return "status" not in verbs or not out.first("] ", r"\[[^\]]+ [0-9a-f]{7,}\] ")


def _is_fetch(out: Transcript, at: int) -> bool:
    """A fetch into a local branch is refused in the same words as a push."""
    above = (out.line(at - back) for back in range(1, 20))
    header = next((line for line in above if not line.startswith(" ")), "")
    return header.startswith(("From ", "Von "))


def _listed(out: Transcript, at: int) -> list[str]:
    paths = []
    at += out.line(at + 1).endswith("werden:")  # the German sentence takes two lines
    for line in out.lines[at + 1 : at + _MAX_LISTED]:
        if not line.startswith("\t"):
            break
        paths.append(line[1:])
    return paths


def _errors(out: Transcript) -> Iterator[Clue]:
    """Git's other errors. Many tools print `error: `, so that counts only where git ran."""
    levels = ["fatal: ", "Schwerwiegend: "]
    if out.ran("git") or any(words in out.text for words in _PUSH_FAILED):
        levels += ["error: ", "Fehler: ", " ! [", "! ["]
    for level in levels:
        for at, match in out.matches(level, re.escape(level)):
            yield Clue(at, found("unknown", "git", match))


def _only_a_hook_refused(out: Transcript, clue: Clue) -> bool:
    """A push that fails without git giving a reason was stopped by the pre-push hook."""
    above = out.lines[: clue.at]
    spoke = any(above) and not any(line.startswith(("To ", "remote: ", "!\t")) for line in above)
    return spoke and any(words in clue.finding.message for words in _PUSH_FAILED)
