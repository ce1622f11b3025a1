"""What a detour is given, and what it answers. A built-in detour is a module with

    def propose(situation: Situation) -> Proposal

It may read files and run programs that only look. Every change is an action of its `Fix`, and every
download or wait is in its `prepare`.
"""

import os
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from detour.core.config import Config
from detour.core.model import Failure, Finding, Safety, Step
from detour.fix.action import Action
from detour.git.worktree import Worktree
from detour.text import Message


class Baseline(NamedTuple):
    """A repository around a `git commit`, whose hooks may change it."""

    head: str  # as the step began; "" if there was no commit yet
    unstaged: frozenset[Path]  # the files that were not wholly staged then
    staged: Mapping[str, str] | None = None  # the index as the failure left it


class Situation(NamedTuple):
    """A failed step. Under `detour fix` nothing was run, and `step.argv` may be empty."""

    worktree: Worktree
    cwd: Path  # where the failing tool worked, after any `cd` or `git -C` in the command
    step: Step
    failure: Failure
    findings: tuple[Finding, ...]
    config: Config = Config()
    allow: frozenset[str] = frozenset()  # the names given to --allow, or standing
    baseline: Baseline | None = None  # of a step that commits
    noticed_at: str | None = None  # the commit that a notice remembers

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


class Repeat(NamedTuple):
    """After the fix, the step runs again."""

    step: Step | None = None  # this in its place; consent to the fix covers it
    may_differ: bool = False  # trying it again may end otherwise, so it gets all its attempts
    afterwards: tuple[Action, ...] = ()  # applied once it has run, however that ends


class Ending(Enum):
    """After the fix, the step does not run again."""

    FINISHED = "the actions complete its work"
    LEFT = "it is left to the user"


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
    then: Repeat | Ending = Repeat()
    together: bool = False  # its files make sense only as a set: undo all of them or none
    # What downloads or waits. It is called after the limit and consent, and gives the fix proper.
    prepare: "Callable[[], Fix | Decline | None] | None" = None
    notes: tuple[Message | str, ...] = ()  # for the user, such as how to make it permanent
    leaves: tuple[Message | str, ...] = ()  # faults that it cannot fix, until its next answer

    @property
    def retry(self) -> Step | None:
        return self.then.step if isinstance(self.then, Repeat) else None

    @property
    def afterwards(self) -> tuple[Action, ...]:
        return self.then.afterwards if isinstance(self.then, Repeat) else ()

    @property
    def is_only_a_retry(self) -> bool:
        """Whether it is pointless unless the step is run again."""
        if not isinstance(self.then, Repeat) or self.then.step is None:
            return False
        return bool(not self.actions or self.then.afterwards or self.then.may_differ)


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
