"""The step still fails after a fix. Is that the fix's fault?

A fix stays when its findings are gone and it caused no new failure, so that a good import stays
beside a real bug. A new failure on a line that it fixed is its doing; elsewhere, only one that
was seen not to happen without it.
"""

from detour.catalog.proposal import Fix
from detour.core.model import Finding
from detour.core.shell import commands
from detour.core.verdict import compare, fixed_lines, newly_failing_tests
from detour.diagnose.digest import fingerprint
from detour.engine.observing import Observation
from detour.system.checkpoint import Checkpoint
from detour.text import Message, say

# These read every file on each run, so what they did not report before was not there.
_WHOLE_RUN_KINDS = ("lint-errors", "type-errors")


def objection(
    fix: Fix, before: Observation, after: Observation, checkpoint: Checkpoint
) -> Message | None:
    remaining, new = compare(before.diagnosis.findings, fix.findings, after.diagnosis.findings)
    if remaining:
        return say("run.still_there", finding=_cite(remaining[0]))
    if not fix.findings and _is_unchanged(fix, before, after):
        return say("run.no_better")
    culprits = _on_fixed_lines(fix, after, new, checkpoint) or _absent_before(before, new)
    return say("run.caused", finding=_cite(culprits[0])) if culprits else None


def unsettled_tests(fix: Fix, before: Observation, after: Observation) -> list[str]:
    """Tests that fail now, and may simply not have run before."""
    new = compare(before.diagnosis.findings, fix.findings, after.diagnosis.findings).new
    return list(newly_failing_tests(before.diagnosis.findings, new))


def _is_unchanged(fix: Fix, before: Observation, after: Observation) -> bool:
    if fix.persists:
        return fix.persists(after.situation.failure)
    if before.diagnosis.kind != "unknown":
        return before.diagnosis.kind == after.diagnosis.kind
    return len({fingerprint(o.situation.failure, o.diagnosis) for o in (before, after)}) == 1


def _on_fixed_lines(
    fix: Fix, after: Observation, new: tuple[Finding, ...], checkpoint: Checkpoint
) -> list[Finding]:
    situation = after.situation
    places = {
        printed: situation.locate(printed) for printed in {f.path for f in (*new, *fix.findings)}
    }
    culprits = []
    for name, old, current in checkpoint.changed_files():
        path = situation.root / name
        if here := [finding for finding in new if places[finding.path] == path]:
            aimed_at = (finding.line for finding in fix.findings if places[finding.path] == path)
            lines = fixed_lines(old or b"", current or b"", aimed_at)
            # Python stops at a line's first undefined name, so the next was only hidden.
            written = fixed_lines(old or b"", current or b"", ())
            culprits += [f for f in here if f.line in (written if _is_undefined(f) else lines)]
    return culprits


def _is_undefined(finding: Finding) -> bool:
    return finding.message.startswith("NameError")


def _absent_before(before: Observation, new: tuple[Finding, ...]) -> list[Finding]:
    """New findings of a tool that had run to its end without them."""
    earlier = before.diagnosis.findings
    if before.diagnosis.cut_short or len(commands(before.step.command)) > 1:
        broken = []
    else:
        ran_tests = any(finding.test for finding in earlier)
        broken = list(newly_failing_tests(earlier, new).values()) if ran_tests else []
    checkers = {finding.tool for finding in earlier if finding.kind in _WHOLE_RUN_KINDS}
    return broken + [finding for finding in new if finding.tool in checkers and finding.path]


def _cite(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path or finding.test
    return ": ".join(filter(None, (place, finding.message[:200])))
