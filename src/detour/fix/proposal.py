"""What a detour is given, and what it answers. A built-in detour is a module with

    def propose(situation: Situation) -> Proposal

It may read files and run programs that only look. Every change is an action of its `Fix`.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.config import Config
from detour.core.model import Failure, Finding, Safety, Step
from detour.fix.action import Action
from detour.git.worktree import Worktree
from detour.text import Message


class Situation(NamedTuple):
    """A failed step. Under `detour fix` nothing was run, and `step.argv` may be empty."""

    worktree: Worktree
    cwd: Path  # where the failing tool worked, after any `cd` or `git -C` in the command
    step: Step
    failure: Failure
    findings: tuple[Finding, ...]
    config: Config = Config()
    allow: frozenset[str] = frozenset()  # the names given to --allow
    unstaged_before: frozenset[Path] | None = None  # for `git commit`: files not wholly staged
    head_before: str | None = None  # for `git commit`: HEAD as the step began; "" if unborn

    @property
    def root(self) -> Path:
        return self.worktree.root

    @property
    def env(self) -> Mapping[str, str]:
        """The whole environment that the step ran in."""
        return {**os.environ, **self.step.env}

    def of_kind(self, *kinds: str) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.kind in kinds)

    def locate(self, printed: str) -> Path | None:
        """The one file of the project that a path in the output means, if there is exactly one."""
        return self.worktree.locate(printed, [self.cwd])

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.root)


class Fix(NamedTuple):
    """A repair, as data. The engine asks consent, checkpoints, applies, verifies and undoes."""

    summary: Message | str  # what it does, as a lower-case imperative: "import os in app.py"
    actions: tuple[Action, ...] = ()
    findings: tuple[Finding, ...] = ()  # those that must be gone afterwards
    # The detour's own narrow check, called after the actions. It returns what is still wrong.
    check: Callable[[], Message | str | None] | None = None
    # For a fix with no findings: whether the repeated step's failure is still the one it was for.
    persists: Callable[[Failure], bool] | None = None
    safety: Safety | None = None  # in place of the kind's
    warning: Message | str | None = None  # needs its own yes or --allow: --yes is not enough
    retry: Step | None = None  # repeat this in place of the step; consent to the fix covers it
    finishes: bool = False  # the actions complete the step's work, so it is not repeated
    repeats: bool = True  # otherwise the step is left for the user to run again
    afterwards: tuple[Action, ...] = ()  # applied after the step is repeated, however that ends
    together: bool = False  # its files make sense only as a set: undo all of them or none
    may_differ: bool = False  # trying it again may end otherwise, so it gets all its attempts
    notes: tuple[Message | str, ...] = ()  # for the user, such as how to make it permanent
    leaves: tuple[Message | str, ...] = ()  # faults that it cannot fix, until its next answer


class Decline(NamedTuple):
    """The failure is this detour's kind, but it has no safe fix."""

    reason: Message | str  # why, and what to do: it goes into the hand-off
    needs_person: bool = False


# None: the detour has nothing to do with this failure, and nothing to add.
Proposal = Fix | Decline | None


class Detour(NamedTuple):
    """A detour that brings its own signature. Export one as a `detour.detours` entry point."""

    id: str
    match: Callable[[Failure], bool]
    propose: Callable[[Situation], Proposal]
    safety: Safety = "confirm"
    destructive: bool = False
    description: str = ""
