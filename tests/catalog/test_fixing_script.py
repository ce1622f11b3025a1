"""The project's own fixing script is offered for the check of a tool that Detour does not know."""

import shlex

import pytest

from detour.catalog import fixing_script
from detour.core.model import Failure, Finding, Step
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.node import package

TIDY = """\
#!/bin/sh
if [ "$1" = --fix ]; then echo tidy > a.txt; fi
grep -q '^tidy' a.txt || { echo a.txt is untidy; exit 1; }
"""


def offered(project, command, findings=()):
    step = Step("step", tuple(shlex.split(command)))
    situation = Situation(
        Worktree(project.root), project.root, step, Failure("", command, 1), findings
    )
    fix = fixing_script.propose(situation)
    return fix and shlex.join(fix.actions[0].argv)


@pytest.mark.parametrize(
    ("command", "scripts", "expected"),
    [
        ("pnpm lint", {"lint": "xo", "lint_fix": "pnpm lint --fix"}, "pnpm run lint:fix"),
        ("npx dprint check", {"format": "dprint fmt"}, "npm run format"),
        ("npm run a", {"a": "tsc && standard", "fix": "standard --fix"}, "npm run fix"),
        ("npm run a", {"a": "node s.js", "fmt": "node s.js --write"}, None),
        ("npm run a", {"a": "xo", "release": "xo --fix"}, None),
        ("npm run a", {"a": "xo", "format": "prettier --write ."}, None),
        ("npm run a", {"a": "xo && ./suite", "fix": "xo --fix"}, None),
        ("npm run a", {"a": "xo", "fix": "xo --fix && rm -r dist"}, None),
        ("npm run a", {"a": "xo", "fix": "xo --fix", "postfix": "git commit -am Fix"}, None),
        ("npm run a", {"a": "xo", "fix": "xo --fix && npm publish"}, None),
        ("npm run a", {"a": "xo", "fix": "xo --fix --unsafe"}, None),
        ("npm run a", {"a": "ava", "test_fix": "ava --update-snapshots"}, None),
        ("npm run a", {"a": "deno test", "fmt": "deno fmt"}, None),
        ("npm run a", {"a": "eslint .", "fix": "eslint --fix ."}, None),
        ("npm run fix", {"fix": "xo --fix"}, None),
    ],
)
def test_only_a_script_that_plainly_mends_the_check_is_offered(project, command, scripts, expected):
    assert offered(project.write({"package.json": package(**scripts)}), command) == expected


def test_make_and_just_have_such_targets_and_a_failed_test_has_none(project):
    project.write({"Makefile": "lint:\n\trubocop\nlint-fix:\n\trubocop -a\n"})
    project.write({"justfile": "style:\n  taplo fmt --check\nfmt:\n  taplo fmt\n"})
    assert offered(project, "make lint", [Finding("lint-errors", "rubocop", "")]) == "make lint-fix"
    assert offered(project, "just style") == "just fmt"
    assert offered(project, "make lint", [Finding("unknown", "jest", "", test="a")]) is None


def test_it_runs_only_with_consent_and_can_be_undone(project):
    needs("make")
    targets = "lint:\n\t@exec tidy\nformat:\n\t@exec tidy --fix\n"
    project.commit({"Makefile": f"export PATH := bin:$(PATH)\n{targets}", "bin/tidy": TIDY})
    (project / "bin/tidy").chmod(0o755)
    project.write({"a.txt": "untidy\n"})
    asked = project.json("run", "--", "make", "lint")
    assert (asked["status"], project.read("a.txt")) == ("NEEDS_CONFIRMATION", "untidy\n")
    assert project.detour("fix", "--yes", asked["steps"][0]["notice"]).returncode == 0
    assert project.read("a.txt") == "tidy\n"
    project.detour("undo")
    assert project.read("a.txt") == "untidy\n"
    assert project.json("run", "--yes", "--", "make", "lint")["status"] == "REPAIRED"
