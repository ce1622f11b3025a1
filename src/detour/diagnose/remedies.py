"""What to do next, as far as a command and its output alone can tell.

Output only selects a row here. A command is made of the row's words and the failed line's own.
"""

import contextlib
import re
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from detour.core.kinds import GH_HELPER, KINDS
from detour.core.model import Argv, Diagnosis, Failure, Finding
from detour.core.redaction import redact
from detour.core.shell import MAX_LINE, Command, commands, shell_line
from detour.diagnose.status import only_shows
from detour.text import Message, say

_MAX_COMMAND = 300
_EXPANDS = r"[$`*?{\n]|^~"
_WRITES_OR_RUNS = r"(?<!2)>|\btee\b|[$<]\("
_ACTING_WORDS = {
    **dict.fromkeys(("sed", "yq"), r"-\w*[iI]|--in"),
    "awk": r"-i|.*(?:system|\|)",
    "find": r"-(?:exec|ok|delete|fp|fls)",
    "fd": r"-\w*[xX]|--exec",
    "sort": r"-\w*o|--out",
    **dict.fromkeys(("gh", "glab"), r"-[XfF]|--(?:method|field|raw|input|body)"),
    "ssh": r".",
}
_NO_UPSTREAM = "no-upstream-branch"
_USUAL_REMOTES = ("origin", "upstream")
_TRACKING_REF = r"remotes(?:/\w[\w+@-]*(?:\.[\w+@-]+)*){2,6}"
_FETCHES = ("fetch", "pull")
_USES_A_REMOTE = (*_FETCHES, "push", "clone", "ls-remote")
_MOVES_FILES = ("checkout", "switch", "pull", "merge", "rebase", "cherry-pick", "revert")
# BSD's spelling of a GNU option: one that does the same, and one that takes some thought.
_SAME_ON_BSD = {("cat", "-A"): "-vet", ("sed", "-i"): "-i ''"}
_NEAR_ON_BSD = {
    ("grep", "-P"): "grep -E",
    ("stat", "-c"): "stat -f",
    ("date", "-d"): "date -j -f",
    ("du", "--max-depth"): "du -d",
    ("find", "-printf"): "find -exec stat -f",
    ("xargs", "-d"): "xargs -0",
}


class NextStep(NamedTuple):
    advice: Message | None = None
    command: str | None = None  # a shell line, for the folder that the failed one started in
    is_sure: bool = False  # it is the way out of this very failure, not the kind's general advice


Row = Callable[[Failure, Sequence[Finding]], NextStep | None]


def remedy(failure: Failure, diagnosis: Diagnosis) -> NextStep:
    kind = diagnosis.kind
    own = [each for each in diagnosis.findings if each.kind == kind]
    if own and kind in _ROWS and (sure := _ROWS[kind](failure, own)):
        return sure
    if any(each.test for each in diagnosis.findings):
        from detour.diagnose.narrowing import narrow_command

        if narrow := narrow_command(failure.command, diagnosis.findings):
            return NextStep(say("run.next_tests", command=narrow), narrow)
    usual = " && ".join(map(shlex.join, KINDS[kind].commands))
    return NextStep(None if kind == "unknown" else say(f"kinds.{kind}.next"), usual or None)


def respelt(line: str, old: str, new: str, program: str = "") -> NextStep:
    """The line with one word replaced, where running all of it again does nothing twice."""
    with contextlib.suppress(ValueError):  # of `zsh -c LINE`, the line itself is what gets typed
        words = shlex.split(line) if len(line) <= MAX_LINE else []
        line = words[-1] if words and shell_line(words) == words[-1] else line
    every = commands(line)
    holders = [
        at
        for at, each in enumerate(every)
        if old in each.words and (not program or program in each.words)
    ]
    bare = rf"(?<![^\s;&|(]){re.escape(old)}(?![^\s;&|)])"
    if holders and len(re.findall(bare, line)) == sum(every[at].words.count(old) for at in holders):
        command = re.sub(bare, lambda _: new, line)
        if _can_run_again(line, every, holders) and _can_be_shown(command):
            return NextStep(say("next.respelt", new=new, command=command), command, True)
    return NextStep(say("next.write", old=old, new=new), None, True)


def _can_run_again(line: str, every: Sequence[Command], failed: Sequence[int]) -> bool:
    """Each other command only shows something, or never ran because the failure ended the line."""
    ends_it = all(each.then in ("&&", "") for each in every[failed[0] :])
    ran = every[: failed[0]] if ends_it else [c for at, c in enumerate(every) if at not in failed]
    return not ran or (all(map(_only_reads, ran)) and not re.search(_WRITES_OR_RUNS, line))


def _only_reads(command: Command) -> bool:
    """A program that only shows stored text may still have an option that acts."""
    acts = _ACTING_WORDS.get(command.program)
    return only_shows(command) and not (acts and any(re.match(acts, w) for w in command.argv[1:]))


def _can_be_shown(command: str) -> bool:
    is_short = len(command) <= _MAX_COMMAND and command.isprintable()
    return is_short and "`" not in command and redact(command) == command


def sure_step(key: str, command: str | None) -> NextStep | None:
    if command is None or not _can_be_shown(command):
        return None
    return NextStep(say(f"next.{key}", command=command), command, True)


class _Git(NamedTuple):
    """One git command of a line, which can be typed on its own."""

    moves: str  # the line's `cd`s before it
    command: Command

    @property
    def start(self) -> Argv:
        return self.command.words[: -len(self.command.git_arguments)]

    def line(self, *parts: Sequence[str]) -> str:
        return self.moves + " && ".join(map(shlex.join, parts))


def _git(failure: Failure, *verbs: str) -> _Git | None:
    every = commands(failure.command)
    fits = [at for at, each in enumerate(every) if each.git_verb in verbs]
    if len(fits) != 1 or (own := every[fits[0]]).words[0] != "git":
        return None
    moves = [each.words for each in every[: fits[0]] if each.program in ("cd", "pushd")]
    words = [*own.words, *(word.removeprefix("~/") for each in moves for word in each)]
    if any(re.search(_EXPANDS, word) for word in words) or ("(" in failure.command and moves):
        return None
    places = (shlex.quote(each[-1]).replace("'~/", "~/'", 1) for each in moves)
    return _Git("".join(f"cd {place} && " for place in places), own)


def _publish(failure: Failure, findings: Sequence[Finding]) -> NextStep | None:
    named = re.search(r"(?m)^ +git push (?:--set-upstream )?(\S+) \S+\r?$", failure.output)
    if not (git := _git(failure, "push")):
        return None
    if not named:  # `tail` has cut off the remote's name, and git can choose it again
        can_choose = "push.autoSetupRemote" in failure.output and findings[0].kind == _NO_UPSTREAM
        words = (*git.start, "-c", "push.autoSetupRemote=true", *git.command.git_arguments)
        return sure_step("publish", git.line(words)) if can_choose else None
    remote, arguments = named[1], git.command.git_arguments[1:]
    if remote not in (*_USUAL_REMOTES, *arguments) or {*arguments} - {remote, "-q", "-u"}:
        return None
    track = ("--set-upstream",) * (findings[0].kind == _NO_UPSTREAM)
    return sure_step("publish", git.line((*git.start, "push", *track, remote, "HEAD")))


def _with_gh(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    git = _git(failure, *_USES_A_REMOTE)
    if not git or GH_HELPER[-1] in git.start:
        return None
    return sure_step("with_gh", git.line((*git.start, *GH_HELPER, *git.command.git_arguments)))


def _set_up_gh(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    git = _git(failure, *_USES_A_REMOTE)
    if not git or "gh-remote-eligible" not in failure.facts or "setup-git" in failure.command:
        return None
    return sure_step("set_up_gh", git.line(("gh", "auth", "setup-git"), git.command.words))


def _again(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    return sure_step("again", (git := _git(failure, *_FETCHES)) and git.line(git.command.words))


def _without_tags(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    git = _git(failure, *_FETCHES)
    if not git or "--tags" not in git.command.words:
        return None
    words = ["--no-tags" if word == "--tags" else word for word in git.command.words]
    return sure_step("without_tags", git.line(words))


def _refetch(failure: Failure, findings: Sequence[Finding]) -> NextStep | None:
    """Git deletes a ref that names no commit, but not a file that it cannot read as a ref."""
    git, ref = _git(failure, *_FETCHES), f"refs/{findings[0].name}"
    if not git or not re.fullmatch(_TRACKING_REF, findings[0].name) or len(git.start) > 1:
        return None
    drop = f'rm -f "$(git rev-parse --git-path {ref})" && git update-ref -d {ref}'
    return sure_step("refetch", f"{git.moves}{drop} && {shlex.join(git.command.words)}")


def _under_detour(git: _Git, *flags: str) -> Argv:
    return ("detour", "run", *flags, "--", *git.command.words)


def _set_aside(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    git = _git(failure, *_MOVES_FILES)
    return sure_step("set_aside", git and git.line(_under_detour(git, "--yes")))


def _unhide(failure: Failure, findings: Sequence[Finding]) -> NextStep | None:
    if not (git := _git(failure, *_MOVES_FILES)):
        return None
    flags = {f.name: [each.path for each in findings if each.name == f.name] for f in findings}
    off, on = (
        [(*git.start, "update-index", f"{mark}{flag}", "--", *flags[flag]) for flag in flags]
        for mark in ("--no-", "--")
    )
    hide = " && ".join(map(shlex.join, on))
    # Left off after a failure, the flag would let the next `commit -a` take the edit.
    anyway = "".join(f" || ! {shlex.join(each)}" for each in on)
    return sure_step("unhide", f"{git.line(*off, _under_detour(git, '--yes'))} && {hide}{anyway}")


def _prune(failure: Failure, _: Sequence[Finding]) -> NextStep | None:
    git = _git(failure, *_FETCHES)
    return sure_step("prune", git and git.line(_under_detour(git, "--allow", "prune-remote")))


def _quote(failure: Failure, findings: Sequence[Finding]) -> NextStep | None:
    word = findings[0].name
    if word == "status":
        return NextStep(say("next.reserved"), None, True)
    if word not in failure.command or "'" in word or not _can_be_shown(word):
        return None
    return respelt(failure.command, word, f"'{word}'")


def _as_on_bsd(failure: Failure, findings: Sequence[Finding]) -> NextStep | None:
    program, option = key = findings[0].code, findings[0].name
    if key in _SAME_ON_BSD:
        return respelt(failure.command, option, _SAME_ON_BSD[key], program)
    if key in _NEAR_ON_BSD:
        return NextStep(say("next.on_bsd", old=" ".join(key), new=_NEAR_ON_BSD[key]), None, True)
    return None


_ROWS: dict[str, Row] = {
    "no-upstream-branch": _publish,
    "upstream-name-mismatch": _publish,
    "push-forbidden-github-cli": _with_gh,
    "auth-failed": _set_up_gh,
    "fetch-race": _again,
    "tag-moved": _without_tags,
    "broken-ref": _refetch,
    "local-changes-overwritten": _set_aside,
    "hidden-changes": _unhide,
    "ref-name-conflict": _prune,
    "zsh-syntax": _quote,
    "gnu-only-option": _as_on_bsd,
}
