"""lint-fix: the safe suggestions of rustc and clippy, and then rustfmt."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.rust.cargo import Cargo, Diagnostic, Span, reproduce, toolchain_of
from detour.ecosystems.rust.rustfmt import Rustfmt
from detour.ecosystems.rust.unused import Unused, is_near_a_condition
from detour.fix.drafts import Check, Draft, Splice, drops_a_comment, overlap, spliced
from detour.fix.linters import LinterError, for_each
from detour.fix.proposal import Proposal, Situation
from detour.text import Message, say

# Of rustc's own lints, those about spelling. An unused variable or result may well be a bug.
_RUSTCS = frozenset({
    "unused_imports", "unused_mut", "unused_parens", "unused_braces", "redundant_semicolons",
    "unused_qualifications", "unused_lifetimes", "unused_labels", "bare_trait_objects",
    "ellipsis_inclusive_range_patterns", "while_true", "non_shorthand_field_patterns",
    "elided_lifetimes_in_paths", "mismatched_lifetime_syntaxes", "explicit_outlives_requirements",
})  # fmt: skip
# Clippy's other groups point at bugs, are not finished, or forbid what is fine.
_GROUPS = r"(?m)^ *clippy::(?:style|complexity|perf|pedantic) +(.+)"
# These add or rename an item, convert a type, or go by what only this build can see.
_UNSAFE = (
    r"clippy::(?:new_without_default|must_use_\w+|.*cast.*|.*conversion.*|.*transmute.*|ptr_as_ptr|"
    r"upper_case_acronyms|.*imports?|enum_glob_use|needless_pass_by\w+|unused_\w*(?:self|async)|"
    r"map_clone|cloned_instead_of_copied|.*collect.*|stable_sort_primitive|extra_unused_\w+)"
)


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
    return draft.as_lint_fix(check or (lambda: None))  # these very bytes came from rustfmt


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
        if any(each.is_fatal for each in self.found):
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
            splices = [span.splice for span in self._suggestion(path, each)]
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
        if len(offers) != 1 or not all(s.is_certain and s.path == path for s in offers[0]):
            return ()
        if lint.code not in _RUSTCS and not (
            lint.code.startswith("clippy::") and lint.code in self._clippys
        ):
            return ()
        data = self.draft.before[path]
        if lint.code == "unused_mut" and is_near_a_condition(data, lint.spans[0].start):
            return ()
        if lint.code == "unused_imports" and (reason := self.unused.objection(lint, data)):
            self.draft.notes.append(reason)
            return ()
        return offers[0]

    @cached_property
    def _clippys(self) -> set[str]:
        driver = toolchain_of(self.cargo.call._replace(launcher=("clippy-driver",)))
        listed = self.cargo.tool._replace(argv=driver).run("-W", "help").text
        names = ", ".join(re.findall(_GROUPS, listed)).replace("-", "_").split(", ")
        return {name for name in names if not re.fullmatch(_UNSAFE, name)}


def _objection(cargo: Cargo) -> Message | None:
    broken = next((each for each in cargo.diagnostics() if each.is_fatal), None)
    return broken and say("run.caused", finding=f"{broken.printed}: {broken.message[:200]}")
