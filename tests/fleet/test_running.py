import json
import signal
from pathlib import Path

import pytest

from support import DETOUR, needs, wait_until
from support.fleets import (
    CONFIG,
    FAILS,
    KILLS_ITS_PROCESS,
    LICENCE,
    PASSES,
    SCHEMA,
    STALE,
    UNLICENSED,
    approvals,
    is_alive,
    statuses,
)


def test_every_ending_is_reported_and_none_stops_the_rest(fleet, scratch):
    fleet.add("crashes", KILLS_ITS_PROCESS)
    fleet.list((fleet.root / "absent").as_uri())
    fleet.list("../missing")
    fleet.add("passes", PASSES, url=True)
    origin = fleet.add("stale", STALE, url=True)
    fleet.add("waits", UNLICENSED)
    fleet.add("fails", FAILS)
    fleet.add("fails-alike", FAILS, url=True)
    done = fleet.run("--json", "-j", "3")
    report = json.loads(done.stdout)
    assert statuses(report) == [
        *("CRASHED", "FAILED", "FAILED", "PASSED", "REPAIRED", "NEEDS_CONFIRMATION"),
        *("FAILED", "FAILED"),
    ]
    assert done.returncode == 1
    assert "[8/8]" in done.stderr
    assert [each["repo"] for each in report["repositories"]] == fleet.entries
    assert fleet.entries[-2:] in [group["repos"] for group in report["groups"]]
    assert "moon" in Path(report["repositories"][-1]["log"]).read_text()
    assert json.loads(Path(report["folder"], "report.json").read_text()) == report
    assert list(scratch.iterdir()) == []
    assert origin.git("status", "--porcelain") == ""
    assert origin.git("branch", "--format=%(refname:short)") == "main"
    origin.git("apply", report["repositories"][4]["patch"])
    assert origin.read("schema.out") == "new\n"


def test_one_cause_is_one_row_in_either_language(fleet):
    for number in range(5):
        fleet.add(f"r{number}", FAILS)
    table = fleet.run().stdout
    assert table.count("FAILED") == 1
    assert "and 2 more" in table
    assert "no route to the moon" in table
    assert "另外 2 個" in fleet.run("--lang", "zh-HK").stdout


def test_a_path_is_repaired_in_place_by_a_built_in_detour_and_can_be_undone(fleet):
    needs("ruff")
    fleet.configure('[[flows.lint.steps]]\nrun = "ruff check --select F401 ."\n')
    repo = fleet.add("app", {"app.py": "import os\n\nprint(1)\n"})
    done = fleet.run("lint")
    assert (done.returncode, "lint-fix" in done.stdout) == (0, True)
    assert "import os" not in repo.read("app.py")
    assert repo.detour("undo").returncode == 0
    assert "import os" in repo.read("app.py")


def test_neither_a_repositorys_own_detours_nor_untrusted_ones_run(fleet):
    repo = fleet.add("own", STALE | {"detour.toml": CONFIG})
    assert repo.detour("trust").returncode == 0
    fleet.home.write({"detour.toml": f'notify = "edited since it was trusted"\n{CONFIG}'})
    done = fleet.run("--json", "--yes")
    assert statuses(json.loads(done.stdout)) == ["FAILED"]
    assert done.stderr.count("detour trust") == 1
    assert repo.detour("resume", "--yes").returncode != 0
    assert repo.read("schema.out") == "old\n"


def test_one_approval_serves_a_row_and_redoes_nothing_else(fleet):
    fleet.add("other", fleet.counted("other"))
    fleet.add("cloned", UNLICENSED, url=True)
    local = fleet.add("local", STALE | UNLICENSED | {"check.sh": SCHEMA + LICENCE})
    first = fleet.json()
    [approval] = approvals(first)
    assert Path(first["groups"][-1]["review"]).read_text().count("\n$ ") == 2
    assert local.read("LICENCE") == "none\n"
    report = fleet.json("--approve", approval)
    assert statuses(report) == ["PASSED", "REPAIRED", "REPAIRED"]
    assert fleet.visits == ["other"]
    local.git("apply", "--reverse", report["repositories"][2]["patch"])
    assert local.git("status", "--porcelain") == ""


def test_rows_that_wait_are_told_apart_by_their_fix_and_not_by_their_output(fleet):
    fleet.configure(CONFIG + '[detours.make]\nregex = "no (\\\\w+)"\nfix = ["touch", "{1}"]\n')
    for number, words in enumerate(("billing has no key", "shop needs no key", "shop has no map")):
        fleet.add(f"r{number}", {"check.sh": f"echo error: {words}; exit 1"})
    assert [group["repos"] for group in fleet.json()["groups"]] == [["../r0", "../r1"], ["../r2"]]


def test_an_approval_that_was_used_does_not_pass_an_old_table_off_as_new(fleet):
    fleet.add("app", UNLICENSED, url=True)
    [approval] = approvals(fleet.json())
    assert statuses(fleet.json("--approve", approval)) == ["REPAIRED"]
    assert fleet.json("--approve", approval)["error_type"] == "NO_SUCH_APPROVAL"


def test_an_approved_run_that_was_stopped_goes_on_by_the_same_command(fleet):
    fleet.configure(CONFIG + '[[steps]]\nrun = "sh hang.sh"\n')
    hangs = fleet.hangs_once()["check.sh"].replace("trap '' INT TERM", "")
    fleet.add("app", UNLICENSED | {"hang.sh": hangs}, url=True)
    [approval] = approvals(fleet.json())
    running = fleet.start("run", "repos.txt", "--approve", approval)
    fleet.hanging()
    running.terminate()
    running.wait()
    assert statuses(fleet.json("--approve", approval)) == ["REPAIRED"]


@pytest.mark.parametrize("language", ["en", "zh-HK", "bilingual"])
def test_a_message_quotes_the_failure_and_points_to_nothing_that_is_gone(fleet, language):
    check = SCHEMA + "echo 'error: see detour resume'; exit 1"
    fleet.add("app", STALE | {"check.sh": check}, url=True)
    [repo] = fleet.json("--lang", language)["repositories"]
    assert repo["detours"] == ["regenerate"]
    assert "error: see detour resume" in repo["message"]
    assert "detour undo" not in repo["message"]
    assert "detour-fleet-" not in repo["message"]


def test_an_approval_does_not_reach_another_commit(fleet):
    origin = fleet.add("moves", UNLICENSED, url=True)
    [old] = approvals(fleet.json())
    origin.commit()
    report = fleet.json("--approve", old)
    assert statuses(report) == ["NEEDS_CONFIRMATION"]
    assert approvals(report) != [old]
    fleet.json()
    assert fleet.json("--approve", old)["error_type"] == "NO_SUCH_APPROVAL"


def test_an_approval_does_not_reach_another_fix_to_the_same_commit(fleet):
    fleet.configure(CONFIG + '[detours.make]\nregex = "no (\\\\w+)"\nfix = ["touch", "{1}"]\n')
    repo = fleet.add("app", {"check.sh": "echo no one; exit 1"})
    [approval] = approvals(fleet.json())
    repo.write({"check.sh": "echo no other; exit 1"})
    assert statuses(fleet.json("--approve", approval)) == ["NEEDS_CONFIRMATION"]
    assert not (repo / "other").exists()


def test_yes_consents_and_a_dry_run_only_proposes(fleet):
    repo = fleet.add("app", UNLICENSED)
    [proposed] = fleet.json("--dry-run", "--yes")["repositories"]
    assert "echo MIT" in Path(proposed["proposal"]).read_text()
    assert repo.read("LICENCE") == "none\n"
    assert statuses(fleet.json("--yes")) == ["REPAIRED"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_kill_leaves_no_process_and_the_same_command_resumes(fleet, scratch, number):
    fleet.add("before", fleet.counted("before"))
    fleet.add("hangs", fleet.hangs_once(), url=True)
    fleet.add("after", fleet.counted("after"))
    running = fleet.start("run", "repos.txt", "-j", "1")
    processes = fleet.hanging()
    assert fleet.json()["error_type"] == "BUSY"
    running.send_signal(number)
    assert running.wait() == -number
    wait_until(lambda: not any(map(is_alive, processes)))
    assert list(scratch.iterdir()) == []
    assert statuses(fleet.json()) == ["PASSED"] * 3
    assert fleet.visits == ["before", "after"]


def test_a_repair_made_in_place_before_a_kill_is_still_reported(fleet):
    fleet.configure(CONFIG + '[[steps]]\nrun = "sh hang.sh"\n')
    fleet.add("app", STALE | {"hang.sh": fleet.hangs_once()["check.sh"]})
    running = fleet.start("run", "repos.txt")
    fleet.hanging()
    running.terminate()
    running.wait()
    [repo] = fleet.json()["repositories"]
    assert repo["status"] == "REPAIRED"
    assert "+new" in Path(repo["patch"]).read_text()


def test_accents_work_in_an_ascii_locale(fleet):
    fleet.add("café", STALE)
    fleet.list("../déjà-parti")
    done = fleet.run(env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert [line.split()[0] for line in done.stdout.splitlines()[1:3]] == ["REPAIRED", "FAILED"]


def test_a_finished_run_is_not_resumed(fleet):
    fleet.add("app", fleet.counted("app"))
    assert [fleet.run().returncode for _ in range(2)] == [0, 0]
    assert fleet.visits == ["app", "app"]


def test_it_stops_past_a_failure_rate_and_can_go_on(fleet):
    for number in range(10):
        fleet.list(f"../missing-{number}")
    fleet.add("last", PASSES)
    report = fleet.json("-j", "1", "--max-failure-rate", "50%")
    assert (report["stopped_early"], report["not_run"]) == (True, ["../last"])
    assert len(report["groups"]) == 1
    assert fleet.json("--max-failure-rate", "50%")["counts"] == {"FAILED": 10, "PASSED": 1}


def test_a_step_that_hangs_is_bounded(fleet):
    fleet.add("hangs", {"check.sh": "sleep 600"})
    assert statuses(fleet.json("--timeout", "0.2")) == ["FAILED"]


def test_a_step_that_dies_has_crashed(fleet):
    fleet.add("dies", {"check.sh": "ulimit -c 0; kill -SEGV $$"})
    [repo] = fleet.json()["repositories"]
    assert (repo["status"], "SIGSEGV" in repo["message"]) == ("CRASHED", True)


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["-j", "0"], "USAGE"),
        (["--max-failure-rate", "20"], "USAGE"),
        (["--push-branch", "a b"], "USAGE"),
        (["--task-queue", "night"], "USAGE"),
        (["nonesuch"], "NO_SUCH_FLOW"),
        (["--approve", "abc"], "NO_SUCH_APPROVAL"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(fleet, args, error):
    fleet.add("app", fleet.counted("app"))
    assert fleet.json(*args)["error_type"] == error
    assert not (fleet.root / "visits").exists()


def test_many_jobs_get_the_descriptors_that_macos_withholds(fleet):
    for number in range(8):
        fleet.list(f"../missing-{number}")
    line = f'ulimit -Sn 20; exec "{DETOUR}" fleet run repos.txt --json -j 8'
    assert statuses(json.loads(fleet.home.call("sh", "-c", line).stdout)) == ["FAILED"] * 8
