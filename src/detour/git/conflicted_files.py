"""Work out how each unmerged file can be resolved, without changing anything."""

import shutil
import tempfile
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from detour.git.calls import git, git_dir, git_text
from detour.git.lockfile_tools import LockTool, LockTools
from detour.git.stop import Stages, Stop, commit_title, resolved_by_hand, unmerged
from detour.merge import hunks, lock_drafts, summary
from detour.merge.form import Document, Form, decode, merge_forms
from detour.merge.resolve import Merged, Texts, resolve
from detour.text import Message, say

MAX_FILES = 200
MAX_BYTES = 8 * 2**20
_MAX_DESCRIBED = 4
_REGULAR = {"100644", "100755"}


class Resolution(NamedTuple):
    name: str
    stages: Stages
    before: bytes
    after: bytes
    rules: tuple[str, ...]
    tool: LockTool | None = None  # then `after` is only the draft that the tool starts from
    sides: tuple[str, ...] = ()  # and these are the lock's two texts


class _Left(NamedTuple):
    problems: list[Message]
    bolder_would_do: bool = False
    undescribed: int = 0
    is_done: bool = False  # by hand, and only not staged


def plan_stop(
    root: Path, stop: Stop, locks: LockTools, bold: bool
) -> tuple[Resolution, ...] | Message:
    """A resolution for every unmerged file, or else the summary of what stands in the way."""
    files = unmerged(root)
    if len(files) > MAX_FILES:
        return say("merge.too_many", count=len(files), limit=MAX_FILES)
    plans = [_File(root, stop, name, stages).plan(locks, bold) for name, stages in files.items()]
    left = [plan for plan in plans if isinstance(plan, _Left)]
    left += [_Left([say("merge.staged_markers", path=name)]) for name in _staged_markers(root)]
    if not left:
        return tuple(plan for plan in plans if isinstance(plan, Resolution))
    if len(left) == len(files) and all(each.is_done for each in left):
        return say("merge.only_unstaged", files=list(files)[:_MAX_DESCRIBED])
    problems = [problem for each in left for problem in each.problems]
    count = len(problems) + sum(each.undescribed for each in left)
    undecided = [name for name, plan in zip(files, plans, strict=True) if isinstance(plan, _Left)]
    lines = [_heading(root, stop, count, undecided), *problems[:_MAX_DESCRIBED]]
    if count > _MAX_DESCRIBED:
        lines.append(say("merge.more", count=count - _MAX_DESCRIBED))
    if all(each.bolder_would_do for each in left):
        lines.append(say("merge.try_bolder"))
    return summary.stacked(lines)


def _heading(root: Path, stop: Stop, count: int, names: list[str]) -> Message:
    if not stop.incoming:
        return say("merge.left", count=count)
    # A side's latest commit may have nothing to do with these files.
    latest = ("--literal-pathspecs", "rev-list", "-1", "--no-merges")
    ours, theirs = (
        commit_title(root, git(root, *latest, side, "--", *names).text or side)
        for side in ("HEAD", stop.incoming)
    )
    return say("merge.left_between", count=count, ours=ours, theirs=theirs)


def _staged_markers(root: Path) -> list[str]:
    staged = sorted(resolved_by_hand(root) - unmerged(root).keys())
    blobs = ((name, git(root, "cat-file", "blob", f":0:{name}").text) for name in staged)
    return [name for name, text in blobs if hunks.has_markers(text)]


class _File:
    def __init__(self, root: Path, stop: Stop, name: str, stages: Stages) -> None:
        self.root, self.stop, self.name, self.stages = root, stop, name, stages
        self.path = root / name

    def plan(self, locks: LockTools, bold: bool) -> Resolution | _Left:
        if problem := self._structural_problem():
            return _Left([problem])
        before = self.path.read_bytes()
        shown = decode(before)
        base, ours, theirs = (self._document(number) for number in (1, 2, 3))
        if not (shown and base and ours and theirs):
            return _Left([say("merge.binary", path=self.name)])
        marked = hunks.has_markers(shown.text, self._marker_size)
        if not marked and self._resolved_by_rerere():
            return Resolution(self.name, self.stages, before, before, ("rerere",))
        texts = Texts(base.text, ours.text, theirs.text)
        parts = _merge_lines(texts)
        if not self._is_untouched(before, shown.text if marked else None, parts):
            is_done = not marked and not self._driver() and not shown.form.mark
            return _Left([say("merge.begun", path=self.name)], is_done=is_done)
        form = merge_forms(base.form if 1 in self.stages else theirs.form, ours.form, theirs.form)
        if tool := locks(self.path.name, texts.ours):
            return self._plan_lock_file(tool, before, texts, parts, form)
        if driver := self._driver():
            return _Left([say("merge.driver", path=self.name, driver=driver)])
        if not marked and not form.mark:  # git takes UTF-16 for binary, and marks nothing in it
            return _Left([say("merge.renamed", path=self.name)])
        merged = resolve(self.name, texts, parts, bold)
        if isinstance(merged, Merged):
            rules = merged.rules or ("lines",)
            return Resolution(self.name, self.stages, before, form.encode(merged.text), rules)
        bolder = not bold and isinstance(resolve(self.name, texts, parts, True), Merged)
        problems = [
            summary.describe(self.name, hunk, shown.text, self._marker_size)
            for hunk in merged.hunks[:_MAX_DESCRIBED]
        ]
        unsound = [say("merge.unsound", path=self.name)]
        return _Left(problems or unsound, bolder, len(merged.hunks) - len(problems))

    def _structural_problem(self) -> Message | None:
        if self.stages.keys() == {1, 2}:
            return say("merge.deleted_by_them", path=self.name)
        if self.stages.keys() == {1, 3}:
            return say("merge.deleted_by_us", path=self.name)
        if not self.stages.keys() >= {2, 3} or not self._is_named_by_a_side():
            return say("merge.renamed", path=self.name)
        modes = {stage.mode for stage in self.stages.values()}
        if not modes <= _REGULAR or (len(modes) > 1 and 1 not in self.stages):
            return say("merge.kinds_differ", path=self.name)
        if self.path.is_symlink() or not self.path.is_file():
            return say("merge.begun", path=self.name)
        blobs = "".join(f"{stage.blob}\n" for stage in self.stages.values()).encode()
        sizes = git_text(self.root, "cat-file", "--batch-check=%(objectsize)", stdin=blobs).split()
        if max(self.path.stat().st_size, *map(int, sizes)) > MAX_BYTES:
            return say("merge.too_large", path=self.name, limit=MAX_BYTES // 2**20)
        return None

    def _is_named_by_a_side(self) -> bool:
        """Git makes up a name, such as `docs~HEAD`, for a file whose place is taken."""
        sides = ("HEAD", self.stop.incoming or "refs/stash")
        return any(git(self.root, "cat-file", "-e", f"{side}:{self.name}").ok for side in sides)

    def _document(self, number: int) -> Document | None:
        """A stage as it would be checked out, so that filters and encodings are honoured."""
        if number not in self.stages:
            return decode(b"")
        blob = self.stages[number].blob
        done = git(self.root, "cat-file", "--filters", f"--path={self.name}", blob)
        return decode(done.stdout) if done.ok else None

    def _is_untouched(self, data: bytes, marked: str | None, parts: list[str | hunks.Hunk]) -> bool:
        left_by_git = git(self.root, "cat-file", "--filters", f"AUTO_MERGE:{self.name}")
        if left_by_git.ok and left_by_git.stdout == data:
            return True
        if marked is None:
            return False
        return hunks.views(hunks.parse(marked, self._marker_size)) == hunks.views(parts)

    def _resolved_by_rerere(self) -> bool:
        if (
            not (git_dir(self.root) / "MERGE_RR").exists()
            or self._attributes["merge"] != "unspecified"
        ):
            return False
        remaining = git(self.root, "rerere", "remaining")
        if not remaining.ok or self.name in remaining.text.split("\n"):
            return False
        left_by_git = git(self.root, "cat-file", "blob", f"AUTO_MERGE:{self.name}")
        return hunks.has_markers(left_by_git.text, self._marker_size)

    def _plan_lock_file(
        self, tool: LockTool, before: bytes, texts: Texts, parts: list[str | hunks.Hunk], form: Form
    ) -> Resolution | _Left:
        program = tool.argv[0]
        if not shutil.which(program) or not self.path.with_name(tool.manifest).is_file():
            return _Left(
                [say("merge.no_tool", path=self.name, tool=program, manifest=tool.manifest)]
            )
        if tool.draft:
            draft = tool.draft(parts)
        elif tool.reads_markers:
            draft = lock_drafts.marked_draft(parts)
        else:
            draft = lock_drafts.package_draft(texts)
        after = form.encode(draft)
        return Resolution(self.name, self.stages, before, after, (program,), tool, texts[1:])

    def _driver(self) -> str | None:
        """The project's own way to merge this file. It has had its say, and gave up."""
        name = self._attributes["merge"]
        if name == "unspecified":
            name = git(self.root, "config", "merge.default").text
        if name in ("unset", "binary"):
            return "binary"
        return name if git(self.root, "config", f"merge.{name}.driver").ok else None

    @cached_property
    def _attributes(self) -> dict[str, str]:
        asked = ("merge", "conflict-marker-size")
        fields = git_text(self.root, "check-attr", "-z", *asked, "--", self.name).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    @property
    def _marker_size(self) -> int:
        size = self._attributes["conflict-marker-size"]
        return (int(size) if size.isdecimal() and len(size) < 4 else 0) or hunks.MARKER_SIZE


def _merge_lines(texts: Texts) -> list[str | hunks.Hunk]:
    """Ask git for the hunks again, with their base, whatever style the user's markers have."""
    size = hunks.free_marker_size(*texts)
    with tempfile.TemporaryDirectory(prefix="detour-merge-") as scratch:
        for name, text in texts._asdict().items():
            Path(scratch, name).write_bytes(text.encode(errors="surrogateescape"))
        options = ("--stdout", "--diff3", f"--marker-size={size}")
        done = git(Path(scratch), "merge-file", *options, "ours", "base", "theirs")
    if done.stderr or done.code not in range(128):  # the status is the number of hunks
        return [hunks.Hunk(*map(hunks.split_lines, texts))]
    return hunks.parse(done.stdout.decode(errors="surrogateescape"), size)
