"""lint-fix: the safe fixes of a Node project's linters and formatters, and unused imports."""

from collections.abc import Iterator
from functools import partial

from detour.core.model import Finding
from detour.diagnose.tools.tsc import UNUSED
from detour.ecosystems.node import in_place, unused
from detour.ecosystems.node.linters import ESLINT, OXFMT, PRETTIER
from detour.ecosystems.node.mender import NodeMender
from detour.ecosystems.node.spelling import Endings, respelt
from detour.ecosystems.node.toolbox import Toolbox
from detour.fix.drafts import Draft
from detour.fix.files import WriteFile
from detour.fix.linters import TIMEOUT, Profile
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.rewriting import writes
from detour.fix.tool_calls import started_by
from detour.host.programs import run_tool
from detour.text import say

_LAYOUT = "biome format"  # stands for Biome in those of its findings that its formatter cures
_GIVE_FILES = ("git", "lint-staged", "lefthook", "pre-commit", "prek", "xargs")


def propose(situation: Situation) -> Proposal:
    findings = situation.of_kind("lint-errors")
    linted = [each for each in findings if each.tool != "tsc"]
    by_linters = _for_linters(situation, linted) if linted else None
    if isinstance(by_linters, Fix):
        return by_linters  # the compiler's findings wait for the next attempt
    return _for_compiler(situation, [f for f in findings if f.tool == "tsc"]) or by_linters


def _for_linters(situation: Situation, findings: list[Finding]) -> Proposal:
    toolbox = Toolbox(situation)
    if any(each.tool == "biome" and not each.path for each in findings):
        shown = [each for each in findings if each.tool != "biome" or each.path]
        known = {(situation.locate(each.path), each.code) for each in shown}
        whole = _all_of_biomes(situation, toolbox)
        findings = [*shown, *(f for f in whole if (situation.locate(f.path), f.code) not in known)]
    findings = [
        each._replace(tool=_LAYOUT) if (each.tool, each.code) == ("biome", "format") else each
        for each in findings
    ]
    mender = NodeMender(situation._replace(findings=tuple(findings)))
    fix = mender.propose(_profiles(situation, toolbox, findings))
    if not isinstance(fix, Fix):
        return fix
    paths = (each.path for each in fix.actions if isinstance(each, WriteFile))
    if rules := sorted({rule for path in paths for rule in mender.doubts.get(path, ())}):
        summary = say("node.summary_rules", summary=fix.summary, rules=rules[:5])
        return fix._replace(summary=summary, safety="confirm")
    return fix


def _profiles(
    situation: Situation, toolbox: Toolbox, findings: list[Finding]
) -> dict[str, Profile]:
    assists = any(each.code.startswith(("assist/", "organizeImports")) for each in findings)
    has_first = toolbox.runs("markdownlint") or (
        not toolbox.runs("markdownlint-cli2") and toolbox.program("markdownlint", situation.cwd)
    )
    return {
        "eslint": ESLINT,
        "oxlint": in_place.OXLINT,
        "biome": in_place.BIOME_CHECK if assists else in_place.BIOME_LINT,
        "stylelint": in_place.STYLELINT,
        "markdownlint": in_place.MARKDOWNLINT if has_first else in_place.MARKDOWNLINT_2,
        _LAYOUT: in_place.BIOME_FORMAT,
        "oxfmt": OXFMT,
        "prettier": PRETTIER,
    }


def _all_of_biomes(situation: Situation, toolbox: Toolbox) -> Iterator[Finding]:
    """It prints only 20, so it is asked again, unless another program told it which files."""
    calls = [] if any(map(toolbox.runs, _GIVE_FILES)) else started_by(situation)
    for call in (each for each in calls if each.program == "biome" and not writes(each)):
        if program := toolbox.program("biome", call.folder):
            words = [w for w in call.argv[1:] if not w.startswith(("--max-diag", "--reporter"))]
            argv = [*program, *words, in_place.ALL_OF_BIOMES]
            done = run_tool(argv, call.folder, env=situation.env, timeout=TIMEOUT)
            found = in_place.read(done.output, "biome", call.folder)
            yield from (each for each in found if each.kind == "lint-errors")


def _for_compiler(situation: Situation, findings: list[Finding]) -> Proposal:
    """It calls variables and parameters unused in the same words. Those are left."""
    mender, cured, names, misspelt = NodeMender(situation), [], [], []
    endings = Endings(situation)
    # A name that cannot be found may be a slip for the import that looks unused.
    unsettled = {each.path for each in situation.of_kind("missing-import")}
    for path, own in Draft(situation).place(findings).items():
        if (text := mender.text(path)) is None:
            continue
        better, put_right = respelt(text, own, partial(endings.usual, path))
        mender.after[path] = better.encode()
        misspelt += put_right
        own = [each for each in own if each.code in UNUSED and each.path not in unsettled]
        gone = mender.remove_unused(path, own)
        cured += [
            f for f, meant in unused.reported(text, own).items() if meant and {*meant} <= {*gone}
        ]
        names += gone
    if not (changes := mender.writes()):
        return Decline(mender.reasons[0]) if mender.notes else None
    file = situation.relative(changes[0].path)
    summary = say("node.remove", names=names[:10], file=file, count=len(changes))
    if misspelt:
        spelling = say("node.respell", file=file, count=len(changes))
        summary = say("node.both", first=summary, second=spelling) if names else spelling
    if doubts := [each for found in mender.removals.values() for each in found]:
        summary = say("node.summary_loads", summary=summary, imports=doubts[:10])
    fix = Fix(summary, changes, (*cured, *misspelt), leaves=mender.reasons)
    return fix._replace(safety="confirm") if doubts else fix
