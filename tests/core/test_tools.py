"""The table of tools is whole, and every door reads the same from it."""

import ast
import json
from pathlib import Path

import pytest

import detour
from detour.agents.advice import advise
from detour.catalog.registry import candidates
from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Failure, Finding, Step
from detour.core.tools import ECOSYSTEMS, TOOLS, ecosystem_of, is_repairable
from detour.diagnose import diagnose
from detour.diagnose.explanation import route
from detour.diagnose.tools import formatters, linters, ty
from detour.engine.next_step import next_step
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support.samples import SAMPLES

IN_CODE = [name for name, kind in KINDS.items() if kind.acts_on == "code"]


def literal_tools(source):
    """The names written where a reader makes a finding, or assigned to its `tool`."""
    for node in ast.walk(ast.parse(source)):
        values = []
        if isinstance(node, ast.Call):
            makes_one = getattr(node.func, "id", "") in ("Finding", "found", "_finding")
            values = node.args[1:2] * makes_one + [
                k.value for k in node.keywords if k.arg == "tool"
            ]
        elif isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "tool":
            values = [node.value]
        for value in values:
            choices = [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
            yield from (each.value for each in choices if isinstance(each, ast.Constant))


def test_every_tool_that_a_reader_can_name_has_a_row():
    readers = Path(detour.__file__).with_name("diagnose").rglob("*.py")
    named = {name for path in readers for name in literal_tools(path.read_bytes())}
    named |= {row[0] for row in (*formatters._RULES, *linters._ONE_LINE, *ty._LAYOUTS)}
    named |= {f.tool for sample in SAMPLES.values() for f in diagnose(sample.failure).findings}
    assert {"stylelint", "hadolint", "clippy", "vitest", "verdict"} <= named <= TOOLS.keys()


def test_a_row_names_only_what_exists():
    assert {row.ecosystem for row in TOOLS.values()} == {"", *ECOSYSTEMS}
    assert {kind for row in TOOLS.values() for kind in row.repairs} == set(IN_CODE)


@pytest.mark.parametrize("kind", IN_CODE)
def test_the_hook_explain_and_run_agree_on_what_is_fixable(kind, tmp_path):
    verdicts = {}
    for name in (*TOOLS, "a-later-tool"):
        finding = Finding(kind, name, "wrong", code="no-untyped-def", fixable=True)
        diagnosis = Diagnosis(kind, (finding,))
        place = Worktree(tmp_path), tmp_path, Step("step", ())
        situation = Situation(*place, Failure(""), diagnosis.findings)
        step = next_step(Failure(""), diagnosis, str(tmp_path), "1234567")
        said = advise(Failure(""), diagnosis, step, str(tmp_path), None)
        by_hook = " fix 1234567" in " ".join(map(str, said))
        by_explain = route(diagnosis, None).decision == "DETOUR"
        verdicts[name] = {by_hook, by_explain, any(candidates(situation, kind))}
    expected = {name: {kind in row.repairs} for name, row in TOOLS.items()}
    assert verdicts == expected | {"a-later-tool": {False}}


@pytest.mark.parametrize(
    ("place", "owner", "repairable"),
    [
        ({"file": "src/main.py"}, "python", True),
        ({"test": "tests/test_a.py::test_b"}, "python", True),
        ({"file": "src/main.ts"}, "node", True),
        ({"file": "src/main.rs"}, "rust", False),
        ({"file": "lib/main.rb"}, "", False),
        ({"test": "test_b"}, None, True),
    ],
)
def test_a_report_with_no_tool_is_placed_by_its_file(place, owner, repairable):
    report = {"test_failures": [{"type": "ModuleNotFoundError", "module": "yaml", **place}]}
    [finding] = diagnose(Failure(json.dumps(report))).findings
    assert (ecosystem_of(finding), is_repairable(finding)) == (owner, repairable)
