import json
import subprocess

import pytest

import detour
from support import DETOUR
from support.samples import SAMPLES

LINT = SAMPLES["linters/ruff-full"].failure.output


def explain(data, *options):
    return subprocess.run([DETOUR, "explain", *options], input=data, capture_output=True)


def test_the_json_has_the_input_verbatim_and_a_routing_record(isolated):
    text = LINT.replace("\n", "\r\n") + "\x1b[0mé\0"
    answer = json.loads(explain(text.encode(), "--json", "--step", "lint").stdout)
    assert answer["plain_error"] == text
    assert (answer["kind"], answer["safety"], answer["commands"]) == ("lint-errors", "auto", [])
    assert answer["routing"] == {
        "decision": "DETOUR",
        "detour_id": "lint-fix",
        "reason": "1 lint error can be fixed",
        "signature": {"type": "lint_errors", "errors": 2, "fixable": 1},
        "return_to": "lint",
        "max_attempts": 2,
    }
    assert not (isolated / "state").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding(encoding):
    answer = json.loads(explain(f"café\n{LINT}".encode(encoding), "--json").stdout)
    assert (answer["kind"], answer["plain_error"]) == ("lint-errors", f"café\n{LINT}")


@pytest.mark.parametrize(
    "data", [b"", b"\xff\x81\x00" * 9, b"{" * 100_000, b'{"lint": 5}'], ids=len
)
def test_anything_else_is_unknown(data):
    done = explain(data, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["kind"], answer["confidence"]) == (0, "unknown", "low")
    assert answer["routing"]["decision"] == "ITERATE"


def test_a_person_reads_the_cause_and_what_to_do():
    output = SAMPLES["pytest/tail"].failure.output.encode()
    done = explain(output, "--command", "pytest -q | tail", "--exit-code", "0")
    assert done.stdout.decode().splitlines() == [
        "missing-import: test_a.py:3: `os` is used without being imported or defined.",
        "  test_a.py::test_a: test_a.py:3: NameError: name 'os' is not defined",
        "  1 failed in 0.04s",
        "This did not pass: a pipe or a chain hid the failing exit code.",
        "Add or correct the import.",
        "To run only what failed: pytest test_a.py::test_a",
        "Under `detour run`, this goes to the detour import-fix (auto).",
    ]
    assert "匯入" in explain(output, "--lang", "zh-HK").stdout.decode()


def test_too_much_input_is_refused():
    done = explain(b"x" * ((64 << 20) + 1), "--json")
    assert (done.returncode, json.loads(done.stdout)["error_type"]) == (1, "INPUT_TOO_LARGE")


@pytest.mark.parametrize(
    ("report", "detour_id"),
    [
        ({"lint": {"errors": 5, "fixable": 5}}, "lint-fix"),
        ({"test_failures": [{"type": "ImportError", "module": "os"}]}, "import-fix"),
        ({"lint": {"errors": [{"rule": "type-mismatch", "count": 3}]}}, "type-fix"),
        ({"test_failures": [{"type": "FixtureNotFoundError", "fixture": "db"}]}, "fixture-fix"),
        ({"test_failures": [{"type": "ModuleNotFoundError", "module": "requests"}]}, "dep-fix"),
        ({"git_status": {"conflicts": ["src/auth.py"]}}, "conflict-fix"),
        ({"git_status": {"behind_upstream": 15, "conflicts_likely": True}}, "upstream-sync"),
        ({"test_failures": [{"type": "AssertionError"}]}, None),
        ({"lint": {"errors": 0}, "git_status": {"conflicts": [], "behind_upstream": 0}}, None),
        ({"lint": {"errors": True}, "test_failures": [7, {"type": []}], "git_status": []}, None),
    ],
)
def test_forensics_are_routed_with_or_without_their_wrapper(report, detour_id):
    for wrapped in (report, {"forensics": report}):
        assert detour.explain(json.dumps(wrapped, indent=2)).routing.detour_id == detour_id


@pytest.mark.parametrize(
    "text",
    [
        '{"lint": {"errors": 5, "fixable": 3}}',
        '{"lint": {"errors": "5", "fixable": 3.0}}',
        '```json\n// from CI\n{"lint": {"errors": 5, "fixable": 3,},}\n```\n',
    ],
)
def test_forensics_keep_their_counts(text):
    routing = detour.explain(text).routing
    assert routing.signature == {"type": "lint_errors", "errors": 5, "fixable": 3}


def test_what_only_a_person_can_mend_is_escalated():
    assert detour.explain(SAMPLES["shell/disk"].failure.output).routing.decision == "ESCALATE"


def test_a_name_that_may_be_a_typo_or_an_import_is_said_to_be_either(project):
    project.write({"conftest.py": "app = make_app()\n"})
    done = project.call("pytest")
    heading = project.detour("explain", input=done.stdout + done.stderr).stdout.splitlines()[0]
    assert heading.startswith("unknown: Perhaps missing-import") and "import-fix" in heading


def test_the_library_takes_output_as_a_subprocess_gives_it():
    answer = detour.explain(b"bash: caf\xc3\xa9: command not found\n")
    assert (answer.kind, answer.findings[0].name) == ("command-not-found", "café")


def test_it_needs_no_folder(project):
    # Not by its launcher, which in a path with spaces is a shell script that would complain.
    line = 'mkdir a; cd a; rmdir ../a; echo x | python "$0" explain --command a'
    done = project.call("sh", "-c", line, DETOUR)
    assert (done.returncode, done.stderr) == (0, "")


def test_words_about_migrations_are_not_called_unfixable():
    said = explain(b"FAILED: Target database is not up to date.\n").stdout
    assert said.startswith(b"unknown: Perhaps stale-migrations")
