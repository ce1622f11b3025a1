"""The step still fails after a fix. Gather the values by which `core.verdict` judges that."""

import os
from collections.abc import Sequence

from detour.core.model import Argv, Finding
from detour.core.verdict import FixedLines, Report, Verdict, fixed_lines, judge
from detour.diagnose.digest import fingerprint
from detour.diagnose.narrowing import only_tests, testing_part
from detour.engine.repair.observe import Observation
from detour.fix.proposal import Fix, Situation
from detour.store.checkpoint import Checkpoint
from detour.text import Message, say

# A test that lacked one of these never made its assertion, which may fail whatever is imported.
_ASSERTERS = ("expect", "assert")


def objection(
    fix: Fix, before: Observation, after: Observation, checkpoint: Checkpoint
) -> Message | None:
    verdict = _verdict(fix, before, after, checkpoint)
    if verdict.remaining:
        return say("run.still_there", finding=_cite(verdict.remaining[0]))
    if not fix.findings and _is_unchanged(fix, before, after):
        return say("run.no_better")
    return None if verdict.keeps else say("run.caused", finding=_cite(verdict.caused[0]))


def trial(fix: Fix, before: Observation, after: Observation) -> Argv | None:
    """A command for the tests that fail now, and that the earlier run may not have reached."""
    unseen, argv = _verdict(fix, before, after, None).unseen, after.step.argv
    tests = list(dict.fromkeys(finding.test for finding in unseen if finding.test))
    part = testing_part(argv, tests)
    if any(finding.test for finding in before.diagnosis.findings):
        # The runner stopped early, and would again, unless it is given just these tests.
        return only_tests(argv, tests) or (part if part != testing_part(argv) else None)
    # Not every runner has a reader, but a checker that still fails kept the tests from running.
    return part if tests or after.diagnosis.kind not in ("lint-errors", "type-errors") else None


def broken_test(without: Observation, with_fix: Observation) -> str | None:
    """Of a trial that was run both ways: the first test that fails only with the fix."""
    caused = judge(_report(without), (), _report(with_fix), {}).caused
    failing = with_fix.diagnosis.findings if without.passed else caused
    whole = with_fix.step.command if without.passed else None
    return next((finding.test for finding in failing if finding.test), whole)


def _verdict(
    fix: Fix, before: Observation, after: Observation, checkpoint: Checkpoint | None
) -> Verdict:
    claimed, later = _placed(before.situation, fix.findings), _report(after)
    reported = {finding.path for finding in later.findings}
    lines: dict[str, FixedLines] = {}
    for name, old, new in checkpoint.changed_files() if checkpoint else ():
        if name in reported:
            own = (each for each in claimed if each.path == name)
            aimed_at = (each.line for each in own if not (each.test and each.name in _ASSERTERS))
            lines[name] = fixed_lines(old or b"", new or b"", aimed_at)
    return judge(_report(before), claimed, later, lines)


def _report(seen: Observation) -> Report:
    return Report(_placed(seen.situation, seen.diagnosis.findings), seen.diagnosis.reach)


def _placed(situation: Situation, findings: Sequence[Finding]) -> list[Finding]:
    """With paths from the root. Outside the project, folders may differ from run to run."""
    names = {
        printed: situation.relative(path)
        if (path := situation.locate(printed))
        else printed and f".../{os.path.basename(printed)}"
        for printed in {finding.path for finding in findings}
    }
    return [finding._replace(path=names[finding.path]) for finding in findings]


def _is_unchanged(fix: Fix, before: Observation, after: Observation) -> bool:
    if fix.persists:
        return fix.persists(after.situation.failure)
    if before.diagnosis.kind != "unknown":
        return before.diagnosis.kind == after.diagnosis.kind
    return len({fingerprint(o.situation.failure, o.diagnosis) for o in (before, after)}) == 1


def _cite(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path or finding.test
    return ": ".join(filter(None, (place, finding.message[:200])))
