"""The loop, through the real command and real tools."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

import detour
from support import DETOUR, REPOSITORY
from support.runs import events, flow, start, trusted
from support.terminal import Terminal
from support.wheels import Index, activate, installed, make_venv

BROKEN = {"test_a.py": "def test_a():\n    assert os.sep\n"}
SCRIPT = {"app.py": "open('ran', 'a').write('x')\nprint(os.sep)\n"}
DATEUTIL = """\
import datetime
class relativedelta:
    def __init__(self, months): pass
    def __radd__(self, other): return datetime.date(2025, 2, 28)
"""


def outcomes(result):
    return [(each["routing"]["detour_id"], each["outcome"]) for each in result["detours"]]


@pytest.fixture
def example(project, tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "examples/broken", project.root, dirs_exist_ok=True)
    files = {"dateutil/__init__.py": "", "dateutil/relativedelta.py": DATEUTIL}
    Index(tmp_path / "index", monkeypatch).add("python-dateutil", "2.9", files)
    activate(make_venv(tmp_path / "venv", "pytest"), monkeypatch)
    project.commit()
    return project


def test_the_example_is_repaired_and_undone(example, tmp_path):
    before = example.snapshot(), installed(tmp_path / "venv")
    result = example.json("run", "--yes", "--", "pytest")
    assert (result["status"], result["action"], result["exit_code"]) == ("REPAIRED", "CONTINUE", 0)
    assert outcomes(result) == [("dep-fix", "verified"), ("import-fix", "verified")]
    assert result["detour_attempts"] == {"dep-fix": 1, "import-fix": 1}
    assert "+from decimal import Decimal" in example.detour("log").stdout
    assert example.detour("undo").returncode == 0
    assert (example.snapshot(), installed(tmp_path / "venv")) == before
    assert example.json("undo")["error_type"] == "NOTHING_TO_UNDO"


def test_without_a_terminal_consent_is_a_notice_that_fix_applies(example):
    before, result = example.snapshot(), example.json("run", "--", "pytest")
    assert (result["status"], result["action"]) == ("NEEDS_CONFIRMATION", "CONFIRM")
    assert example.snapshot() == before
    example.json("run", "--", "pytest")
    [notice] = example.json("status")["notices"]
    assert (notice["kind"], notice["repeats"]) == ("missing-dependency", 2)
    assert f"detour fix {notice['id']} --yes" in result["handoff"]
    assert example.detour("fix", notice["id"]).returncode == 1
    assert example.detour("fix", notice["id"], "--allow", "missing-dependency").returncode == 0
    assert example.json("status")["notices"] == []


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("\n", 2)])
def test_at_a_terminal_the_user_is_asked(example, answer, code):
    with Terminal([DETOUR, "run", "--", "pytest", "-q"], example.root) as terminal:
        terminal.expect("[y/N]")
        terminal.type(answer)
        assert terminal.finish() == code


def test_a_dry_run_shows_the_diff_and_changes_nothing(project):
    project.commit(BROKEN)
    done = project.detour("run", "--dry-run", "--", "pytest")
    assert done.returncode == 1
    assert "+import os" in done.stderr
    assert project.read("test_a.py") == BROKEN["test_a.py"]
    assert project.json("status")["notices"] == []


def test_fail_on_fix_exits_1_and_the_fix_is_a_patch(project):
    project.commit(BROKEN)
    done = project.detour("run", "--json", "--fail-on-fix", "--", "pytest")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "REPAIRED")
    assert "needed a fix, so --fail-on-fix exits 1" in done.stderr
    patch, fixed = project.detour("log", "--patch").stdout, project.read("test_a.py")
    project.git("checkout", "test_a.py")
    assert project.call("git", "apply", input=patch).returncode == 0
    assert project.read("test_a.py") == fixed

    project.detour("run", "--", "pytest")
    empty = project.detour("log", "--patch")
    assert empty.stdout == ""
    assert project.call("sh", "-c", empty.stderr.split("`")[1]).stdout == patch


def test_a_dry_run_holds_for_a_detour_that_the_step_starts(project):
    project.commit(BROKEN)
    done = project.detour("run", "--dry-run", "--", "sh", "-c", "detour run -- pytest || true")
    assert "+import os" in done.stderr
    assert project.read("test_a.py") == BROKEN["test_a.py"]


def test_fail_on_fix_sees_the_repair_of_a_detour_that_the_step_starts(project):
    project.commit(BROKEN)
    nested = ("run", "--fail-on-fix", "--", DETOUR, "run", "--", "pytest")
    done = project.detour(*nested)
    assert (done.returncode, "Another run repaired" in done.stderr) == (1, True)
    assert project.detour(*nested).returncode == 0


def test_a_misspelt_consent_is_named_when_a_fix_waits_for_it(example):
    result = example.json("run", "--allow", "depfix", "--allow", "lint-errors", "--", "pytest")
    assert result["status"] == "NEEDS_CONFIRMATION"
    [note] = result["steps"][0]["notes"]
    assert note == "`--allow depfix` names no kind or detour; the nearest is `dep-fix`."
    assert note in result["handoff"]


def test_what_a_fix_left_is_said_once_and_at_its_present_line(project):
    project.commit({"a.py": "print(os.sep)\nprint(zzqq)\n"})
    handoff = project.json("run", "--", "ruff", "check", "--select", "F821", "a.py")["handoff"]
    assert handoff.count("fits `zzqq`") == 1
    assert "a.py:2:" not in handoff


def test_a_good_import_stays_beside_a_real_bug(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.sep\n    assert 1 == 2\n"})
    result = project.json("run", "--", "pytest")
    assert (result["status"], result["action"]) == ("FAILED", "ITERATE")
    assert outcomes(result) == [("import-fix", "verified"), (None, "handed-off")]
    assert project.read("test_a.py").startswith("import os\n")
    assert "Changed: test_a.py" in result["handoff"]


def test_a_new_failure_on_the_fixed_line_rolls_the_fix_back(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.getcwd(1, 2)\n"})
    before, result = project.snapshot(), project.json("run", "--", "pytest")
    assert (result["status"], result["action"]) == ("LIMIT_REACHED", "ESCALATE")
    assert outcomes(result)[0] == ("import-fix", "rolled-back")
    assert project.snapshot() == before


@pytest.mark.parametrize("options", [(), ("-x",)])
@pytest.mark.parametrize(("claim", "outcome"), [("not in", "rolled-back"), ("in", "verified")])
def test_a_test_elsewhere_counts_only_if_it_passes_without_the_fix(
    project, options, claim, outcome
):
    name = "os" if claim == "not in" else "nothing"
    other = f"import test_a\n\ndef test_b():\n    assert {name!r} {claim} vars(test_a)\n"
    project.commit(BROKEN | {"test_b.py": other})
    result = project.json("run", "--", "pytest", *options)
    assert outcomes(result)[0] == ("import-fix", outcome)
    assert project.read("test_a.py").startswith("import os") == (outcome == "verified")


def test_an_unknown_failure_is_run_once_and_its_notice_closes_when_it_passes(project):
    argv = ("run", "--yes", "--", "sh", "-c", "echo x >> ran; echo 'boom!'; cat ok")
    result = project.json(*argv)
    assert (result["status"], result["routing"]["decision"]) == ("FAILED", "ITERATE")
    assert project.read("ran") == "x\n"
    assert len(project.json("status")["notices"]) == 1
    project.write({"ok": ""})
    assert project.json(*argv)["status"] == "PASSED"
    assert project.json("status")["notices"] == []


def test_an_answer_gets_no_hand_off_and_no_notice(project):
    project.write({"a.txt": "a"})
    done = project.detour("run", "--", "grep", "b", "a.txt")
    assert (done.returncode, done.stderr) == (1, "")
    assert project.json("status")["notices"] == []


@pytest.mark.parametrize(
    ("flags", "stdin", "status", "runs"),
    [
        ((), "", "FIX_APPLIED", "x"),
        (("--yes",), "", "REPAIRED", "xx"),
        (("--yes", "--no-repeat"), "", "FIX_APPLIED", "x"),
        (("--no-repeat", "--allow", "repeat"), "", "REPAIRED", "xx"),
        (("--yes",), "data", "FIX_APPLIED", "x"),
    ],
)
def test_a_command_that_is_no_check_is_repeated_only_with_consent(
    project, flags, stdin, status, runs
):
    project.commit({"app.py": "import sys\n\nsys.stdin.read()\n" + SCRIPT["app.py"]})
    result = project.json("run", *flags, "--", "python", "app.py", input=stdin)
    assert (result["status"], project.read("ran")) == (status, runs)
    assert result["exit_code"] == (status == "FIX_APPLIED")
    assert "import os" in project.read("app.py")


def test_a_command_that_has_written_to_a_redirected_stdout_is_never_repeated(project):
    project.commit({"app.py": "print('header')\n" + SCRIPT["app.py"]})
    done = project.detour("run", "--yes", "--", "python", "app.py")
    assert (done.returncode, done.stdout) == (1, "header\n")
    assert "Run it again: python app.py" in done.stderr


def test_the_limit_is_two_attempts(project):
    config = '[detours.mend]\nmatch = "stale"\nfix = "echo x >> ../tries"\nsafety = "auto"\n'
    trusted(project, flow({"id": "build", "run": "echo stale; exit 3"}, extra=config))
    result = project.json("run")
    assert (result["status"], result["action"]) == ("LIMIT_REACHED", "ESCALATE")
    assert (result["exit_code"], result["detour_attempts"]) == (3, {"mend": 2})
    assert project.read("../tries") == "x\nx\n"
    assert result["detours"][0]["routing"]["return_to"] == "build"


def test_runs_in_one_worktree_take_turns_and_fix_once(project):
    project.commit(BROKEN)
    argv = ("run", "--json", "--", "pytest", "-p", "no:cacheprovider")
    runs = [start(project, *argv, stdout=subprocess.PIPE) for _ in range(3)]
    statuses = sorted(json.loads(run.communicate(timeout=120)[0])["status"] for run in runs)
    assert statuses == ["PASSED", "PASSED", "REPAIRED"]
    assert project.read("test_a.py").count("import os") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_fix_from_another_machines_log_runs_nothing(project, encoding):
    project.commit(SCRIPT)
    log = project.call(sys.executable, project / "app.py").stderr
    log = log.replace(str(project.root), "/ci/checkout").replace("\n", "\r\n")
    project.write({"../ci.log": log.encode(encoding)})
    assert project.detour("fix", "--from", "../ci.log").returncode == 0
    assert (project.read("app.py")[:9], project.read("ran")) == ("import os", "x")


def test_undo_leaves_a_later_edit_and_says_so(project):
    project.commit(BROKEN)
    project.json("run", "--", "pytest")
    project.write({"test_a.py": "# mine\n"})
    done = project.detour("undo")
    assert (done.returncode, project.read("test_a.py")) == (1, "# mine\n")
    assert "test_a.py has been edited since" in done.stderr


def test_undo_keeps_to_its_own_session(project):
    for name in "ab":
        project.write({f"test_{name}.py": BROKEN["test_a.py"]})
        project.json("run", "--", "pytest", f"test_{name}.py", env={"DETOUR_SESSION": name})
    assert project.json("undo", env={"DETOUR_SESSION": "a"})["restored"] == ["test_a.py"]
    assert project.detour("undo", env={"DETOUR_SESSION": "a"}).returncode == 1


def test_a_failure_buried_in_a_megabyte_is_named_within_the_hand_off(project):
    noise = "for n in range(15000): print(f'compiled module number {n} of the build')\n"
    error = "print('src/core.c:41:7: error: expected a semicolon')\n"
    project.write({"build.py": noise + error + noise + "raise SystemExit(2)"})
    for language in ("en", "bilingual"):
        handoff = project.json("run", "--lang", language, "--", "python", "build.py")["handoff"]
        assert "src/core.c:41" in handoff
        assert handoff.count("output.log") >= 1
        assert len(handoff.encode()) <= 2000


def test_a_port_in_use_names_its_holder(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        code = f"import socket; socket.create_server(('127.0.0.1', {port}))"
        result = project.json("run", "--", "python", "-c", code)
    assert result["action"] == "ESCALATE"
    assert f"PID {os.getpid()}" in result["handoff"]


def test_the_library_repairs_and_undoes(project):
    project.commit(BROKEN)
    result = detour.run(["pytest"], cwd=project.root, quiet=True)
    assert (result.status, result.detours[0].changed) == ("REPAIRED", ("test_a.py",))
    assert [each["status"] for each in events(project, "unit-end")] == ["REPAIRED"]
    assert detour.undo(cwd=project.root).run_id == result.run_id
    with pytest.raises(detour.DetourError, match="nothing to undo"):
        detour.undo(cwd=project.root)


@pytest.mark.parametrize("limit", [0, -1, "3", float("nan")])
def test_the_library_refuses_a_time_limit_that_is_none(project, limit):
    with pytest.raises(detour.DetourError, match="not a time limit"):
        detour.run(["touch", "ran"], cwd=project.root, timeout=limit)
    assert not (project / "ran").exists()


def test_a_blocked_undo_does_not_bar_the_way_to_earlier_runs(project):
    for name in "ab":
        project.write({f"test_{name}.py": BROKEN["test_a.py"]})
        project.json("run", "--", "pytest", f"test_{name}.py")
    project.write({"test_b.py": "# mine\n"})
    assert [project.json("undo")["restored"] for _ in range(3)] == [[], ["test_a.py"], []]
    assert project.json("forensics")["detours"] == {"import-fix": {"undone": 1, "verified": 1}}


def test_an_import_stays_when_it_uncovers_an_unknown_name_on_its_line(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.sep + nowhere\n"})
    result = project.json("run", "--", "pytest")
    assert (result["status"], result["detours"][0]["outcome"]) == ("FAILED", "verified")
    assert "nowhere" in result["handoff"]


def test_state_that_the_step_deleted_is_named_and_nothing_changes(project):
    project.commit(BROKEN)
    unwritable = {"DETOUR_STATE_DIR": f"{os.devnull}/state"}
    result = project.json("run", "--", "sh", "-c", "git clean -fdxq; pytest", env=unwritable)
    assert "was deleted during the run" in result["handoff"]
    assert project.git("diff") == ""
