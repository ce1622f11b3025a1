"""Detours of the user's own: declared, plugged in, drafted, and the fallback agent."""

import re
from pathlib import Path

import pytest

from support import Project
from support.runs import flow, trusted

CHECK = {"id": "check", "run": "grep -q new gen/a || { echo 'schema is out of date'; false; }"}
REGENERATE = """
[detours.regenerate]
match = "schema is out of date"
fix = "echo new > gen/a; mkdir gen/sub; echo new > gen/sub/b{more}"
changes = ["gen/**"]
"""
FAILING = {
    "calc.py": "def double(n):\n    return n * 3\n",
    "test_calc.py": "from calc import double\n\ndef test_double():\n    assert double(2) == 4\n",
    ".gitignore": "__pycache__\n.pytest_cache\n.env\n",
}


def test_a_declared_detour_needs_trust_and_consent_and_can_be_undone(project):
    project.commit({"gen/a": "old\n", "detour.toml": flow(CHECK, extra=REGENERATE.format(more=""))})
    before, done = project.snapshot(), project.detour("run", "--yes")
    assert (done.returncode, done.stderr.count("detour trust")) == (1, 1)
    assert "detours.regenerate: echo new" in project.detour("trust").stdout
    assert project.json("run")["status"] == "NEEDS_CONFIRMATION"
    result = project.json("run", "--allow", "regenerate")
    assert (result["status"], result["detours"][0]["changed"]) == (
        "REPAIRED",
        ["gen/a", "gen/sub/b"],
    )
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before
    assert not (project / "gen/sub").exists()
    project.write({"detour.toml": project.read("detour.toml") + "[packages]\nedited = 'since'\n"})
    assert project.json("run", "--yes")["status"] == "FAILED"


def test_a_write_outside_the_declared_files_is_said(project):
    project.commit({"gen/a": "old\n"})
    trusted(project, flow(CHECK, extra=REGENERATE.format(more="; echo x > stray")))
    assert "cannot put them back: stray" in project.detour("run", "--yes").stderr


def test_a_pattern_that_would_search_for_ever_is_given_up(project):
    config = '[detours.slow]\nregex = "(a|aa)+$"\nfix = "touch ran"\nsafety = "auto"\n'
    trusted(project, flow({"run": f"echo {'a' * 80}b; false"}, extra=config))
    assert "the `regex` of slow took more than 1 s" in project.json("run")["handoff"]
    assert not (project / "ran").exists()


def test_a_fix_that_force_pushes_is_refused(project):
    trusted(project, flow(CHECK, extra=REGENERATE.format(more="; git push -f")))
    result = project.json("run", "--yes")
    assert (result["action"], result["detour_attempts"]) == ("ESCALATE", {})


@pytest.mark.parametrize(
    "fix",
    [
        "'printf %s \"$1\" > got'",
        "'printf %s \"$DETOUR_MATCH_NAME\" > got'",
        '["touch", "got", "{name}"]',
    ],
)
def test_captured_text_is_never_shell(project, fix):
    name = "a b; touch pwned $(touch pwned)"
    config = f"[detours.make]\nregex = 'no (?P<name>.+)'\nfix = {fix}\nsafety = 'auto'\n"
    project.write({"out": f"no {name}\n"})
    trusted(
        project, flow({"id": "check", "run": "[ -e got ] || { cat out; false; }"}, extra=config)
    )
    assert project.json("run")["status"] == "REPAIRED"
    assert project.read("got") == name or (project / name).exists()
    assert not (project / "pwned").exists()


def with_agent(project, script):
    project.commit(FAILING | {"notes.txt": "clean\n"})
    project.write({"notes.txt": "my own edit\n", "draft.txt": "untracked\n", ".env": "ignored\n"})
    project.write({"../agent.sh": script})
    return trusted(project, '[fallback]\nagent = "sh ../agent.sh"\n')


def test_the_fallback_agent_gets_the_hand_off_and_even_its_commit_is_undone(project):
    script = "cat > ../prompt; echo 'double = lambda n: n * 2' > calc.py; rm draft.txt .gitignore\n"
    with_agent(project, script + "echo x > notes.txt; echo new > added; git commit -qam agent")
    before = project.snapshot(), project.git("rev-parse", "HEAD"), project.git("status", "-s")
    result = project.json("run", "--", "pytest")
    assert (result["status"], result["detour_attempts"]) == ("REPAIRED", {"fallback": 1})
    assert "test_calc.py:4" in project.read("../prompt")
    assert "+double = lambda" in project.detour("log").stdout
    assert project.detour("undo").returncode == 0
    after = project.snapshot(), project.git("rev-parse", "HEAD"), project.git("status", "-s")
    assert after == before


@pytest.mark.parametrize(
    "script",
    [
        "echo 'import pytest; pytestmark = pytest.mark.skip' >> test_calc.py",
        "sed -i 's,double(2) == 4,True,' test_calc.py",
        "rm test_calc.py; echo 'def test_ok(): pass' > test_other.py",
    ],
)
def test_a_pass_won_by_skipping_or_deleting_tests_is_refused(project, script):
    before = with_agent(project, script).snapshot()
    result = project.json("run", "--", "pytest")
    assert (result["status"], result["detour_attempts"]) == ("LIMIT_REACHED", {"fallback": 2})
    assert "skips or deletes tests" in result["handoff"]
    assert project.snapshot() == before


PLUGIN = """
import detour

def propose(situation):
    write = detour.WriteFile(situation.root / "stamp", None, b"made")
    return detour.Fix("create the stamp", (write,))

STAMP = detour.Detour("stamp", lambda failure: "no stamp" in failure.output, propose, "auto")
"""


def test_a_plug_in_is_found_through_its_entry_point_and_a_broken_one_is_reported(project):
    project.write(
        {
            "../site/stamps.py": PLUGIN,
            "../site/stamps-1.dist-info/METADATA": "Name: stamps\nVersion: 1\n",
            "../site/stamps-1.dist-info/entry_points.txt": (
                "[detour.detours]\nstamp = stamps:STAMP\nbad = absent:X\n"
            ),
            "detour.toml": flow({"id": "check", "run": "cat stamp || { echo no stamp; false; }"}),
        }
    )
    env = {"PYTHONPATH": str(project / "../site")}
    assert project.json("run", env=env)["detours"][0]["changed"] == ["stamp"]
    assert project.json("catalog", "stamp", env=env)["detours"][0]["source"] == "plug-in"
    assert [each["code"] for each in project.json("doctor", env=env)["issues"]] == ["broken_plugin"]


def test_a_recurring_failure_becomes_a_detour(project):
    project.write(
        {"build": 'echo "12:0$1 error: the widget cache is poisoned at /tmp/w$1"; exit 1'}
    )
    for number in "123":
        project.detour("run", "--", "sh", "build", number)
    project.detour("run", "--", "sh", "-c", "echo error: something else; exit 1")
    [group] = project.json("catalog", "--recurring")["recurring"]
    assert group["count"] == 3
    project.write({"draft.toml": project.detour("catalog", "--draft", group["fingerprint"]).stdout})
    assert 'match = "error: the widget cache is poisoned at"' in project.read("draft.toml")
    [trial] = project.json("catalog", "--test", "draft.toml")["detours"]
    assert (trial["matched"], trial["missed"]) == (3, 0)


def test_a_rollback_names_what_it_reverts_and_how_to_bring_it_back(project):
    done = with_agent(project, r"echo meanwhile >> notes.txt; printf 'a\0' > binary").detour(
        "run", "--", "pytest"
    )
    kept = Path(re.search(r"(\S+) keeps binary, notes.txt", done.stderr)[1])
    assert (kept / "notes.txt").read_text() == "my own edit\nmeanwhile\n"
    assert project.read("notes.txt") == "my own edit\n"
    project.git("apply", re.search(r"`git apply (\S+)`", done.stderr)[1])
    assert project.read("notes.txt") == "my own edit\nmeanwhile\n"
    assert project.read("binary") == "a\0"


def test_work_in_a_nested_repository_is_saved_and_an_ignored_file_is_named(project):
    with_agent(project, "echo junk > lib/s.txt; rm -f .env")
    Project.create(project / "lib").commit({"s.txt": "clean\n"})
    project.write({"lib/s.txt": "uncommitted\n"})
    assert "cannot put them back: .env" in project.json("run", "--", "pytest")["handoff"]
    assert project.read("lib/s.txt") == "uncommitted\n"


def test_a_pass_after_editing_the_tests_is_flagged_and_shown(project):
    done = with_agent(project, "sed -i s/4/6/ test_calc.py").detour("run", "--", "pytest")
    assert done.returncode == 0
    assert "It edited the tests in test_calc.py" in done.stderr
    assert "+    assert double(2) == 6" in done.stderr


def test_an_undo_keeps_and_names_whatever_changed_while_the_fix_ran(project):
    script = "sed -i s/4/6/ test_calc.py; echo staged > notes.txt; git add notes.txt"
    with_agent(project, f"{script}; echo saved > notes.txt").detour("run", "--", "pytest")

    [note] = project.json("undo")["notes"]

    kept = Path(note.partition(" keeps notes.txt, test_calc.py")[0])
    assert [path.read_text() for path in sorted(kept.glob("notes*"))] == ["saved\n", "staged\n"]
    assert project.read("notes.txt") == "my own edit\n"
