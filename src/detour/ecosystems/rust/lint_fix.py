"""lint-fix: the safe suggestions of rustc and clippy, and then rustfmt."""

import re
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.diagnose.tools.rust import NEEDS_MUT, NEW_VALUE
from detour.ecosystems.rust.cargo import Cargo, Diagnostic, Span, reproduce
from detour.ecosystems.rust.rustfmt import Rustfmt
from detour.ecosystems.rust.safe_lints import BY_THE_BLOCK, SAFE
from detour.ecosystems.rust.unused import Unused, is_near_a_condition
from detour.fix.drafts import Check, Draft, Splice, drops_a_comment, overlap, spliced
from detour.fix.linters import LinterError, for_each
from detour.fix.proposal import Fix, Proposal, Situation
from detour.text import Message, say


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("lint-errors")):
        return None
    draft, rustfmt = Draft(situation), Rustfmt(situation)
    check: Check | None = None
    try:
        if linted := [each for each in findings if each.tool != "rustfmt"]:
            check = _Suggestions(draft, linted).apply()
    except LinterError as error:
        draft.notes.append(error.message)
        draft.after, draft.cured = dict(draft.before), {}
    draft.keep_formatted(rustfmt.format)
    untidy = draft.place(each for each in findings if each.tool == "rustfmt")
    for path, data in for_each({p: draft.after[p] for p in untidy}, rustfmt.format).items():
        draft.after[path] = data
        draft.claim(path, untidy[path])
    fix = draft.as_lint_fix(check or (lambda: None))  # these very bytes came from rustfmt
    if isinstance(fix, Fix) and all(each.code in NEEDS_MUT for each in findings):
        names = dict.fromkeys(f"`{re.split('[`.]', each.message)[1]}`" for each in findings)
        return fix._replace(summary=say("toolchains.mut", names=list(names)))
    return fix


class _Suggestions:
    def __init__(self, draft: Draft, findings: Sequence[Finding]) -> None:
        self.draft, self.findings = draft, findings
        draft.place(findings)  # read before the compiler does, so that a later save shows
        draft.notes.clear()
        verb = "clippy" if any(each.tool != "cargo" for each in findings) else "check"
        self.cargo, self.found = reproduce(draft.situation, findings, verb)
        self.unused = Unused(draft.situation, self.cargo)

    def apply(self) -> Check:
        """Returns the check that the result compiles."""
        if any(each.is_fatal and each.code not in NEEDS_MUT for each in self.found):
            raise LinterError(say("toolchains.errors_first"))
        by_file: dict[Path, list[Diagnostic]] = {}
        for each in self.found:
            if each.spans and (each.is_error or any(map(each.shows, self.findings))):
                by_file.setdefault(each.spans[0].path, []).append(each)
        for path, its in by_file.items():
            shown = [f for f in self.findings if any(each.shows(f) for each in its)]
            if shown and self.draft.load(path):
                self._mend(path, its, shown)
        return lambda: _objection(self.cargo)

    def _mend(self, path: Path, its: list[Diagnostic], shown: list[Finding]) -> None:
        data, taken, left = self.draft.before[path], set[Splice](), list[Diagnostic]()
        for each in its:
            splices = [_narrowed(data, span.splice) for span in self._suggestion(path, each)]
            if splices and not overlap({*taken, *splices}) and not drops_a_comment(data, splices):
                taken.update(splices)
            else:
                left.append(each)
        if taken:
            self.draft.after[path] = spliced(data, taken)
            # Only a lint's first error names it, so a like one that stays could pass for this.
            cured = [found for found in shown if not any(each.is_like(found) for each in left)]
            self.draft.claim(path, cured or [Finding("lint-errors", shown[0].tool, "")])

    def _suggestion(self, path: Path, lint: Diagnostic) -> Sequence[Span]:
        """The parts of the one fix that the tool is sure of, if it is safe in every build."""
        offers = [help.spans for help in lint.helps if help.spans]
        if lint.code in NEEDS_MUT:
            data = self.draft.before[path]
            added = (spans[0] for spans in offers if len(spans) == 1 and spans[0].path == path)
            is_new = re.compile(f"(?<=let ){NEW_VALUE}".encode()).match
            return [
                each for each in added if each.replacement == "mut " and is_new(data, each.start)
            ]
        if len(offers) != 1 or not all(s.is_certain and s.path == path for s in offers[0]):
            return ()
        if lint.code not in SAFE:
            return ()
        data = self.draft.before[path]
        if lint.code != "unused_imports" and _drops_a_condition(data, offers[0]):
            return ()  # the new text is made from what this build saw of the old
        if lint.code in BY_THE_BLOCK and is_near_a_condition(data, lint.spans[0].start):
            return ()
        if lint.code == "unused_imports" and (reason := self.unused.objection(lint, data)):
            self.draft.notes.append(reason)
            return ()
        return offers[0]


def _narrowed(data: bytes, splice: Splice) -> Splice:
    """One that only drops a prefix, such as `return`, leaves the rest free for another lint's."""
    if data.endswith(splice.text, splice.start, splice.end):
        return Splice(splice.start, splice.end - len(splice.text), b"")
    return splice


def _drops_a_condition(data: bytes, spans: Sequence[Span]) -> bool:
    old = sum(data.count(b"#[cfg", each.start, each.end) for each in spans)
    return old > sum(each.splice.text.count(b"#[cfg") for each in spans)


def _objection(cargo: Cargo) -> Message | None:
    broken = next((each for each in cargo.diagnostics() if each.is_fatal), None)
    return broken and say("run.caused", finding=f"{broken.printed}: {broken.message[:200]}")
