"""What the page says of notices and runs is what happened, and what a click will do."""

import re
import subprocess
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from detour.host.output import MAX_LOG
from support import needs, wait_until
from support.conflicts import DISPUTE, MERGE, diverge
from support.page import (
    button,
    copy_run,
    detach,
    journal_of,
    leave_notices,
    lock_index,
    overhear,
    rescue_branches,
    shifted,
)
from support.remotes import Team, hook, subjects
from support.runs import flow, start, trusted
from support.wheels import Index, installed, make_venv


@pytest.mark.parametrize("is_from_outside", [False, True], ids=["git push", "git -C push"])
def test_the_copied_command_rebases_onto_what_was_pushed_to(
    project, tmp_path, serve, visit, is_from_outside
):
    (tmp_path / "it's here").mkdir()
    team = Team(tmp_path / "it's here")
    team.theirs.git("switch", "-qc", "feat")
    team.they_push({"feature.txt": "theirs\n"}, "On feat")
    team.ours.git("switch", "-qc", "feat", "--track", "origin/main")
    team.ours.commit({"ours.txt": "ours\n"}, "Ours")
    here = project if is_from_outside else team.ours
    elsewhere = ("-C", "../it's here/ours") * is_from_outside
    here.detour("run", "--", "git", *elsewhere, "push", "origin", "feat")
    tab = visit(serve(here.root).url, permissions=["clipboard-read", "clipboard-write"])

    button(tab, "Copy").click()
    expect(tab.locator("#spoken")).to_have_text("Copied")
    expect(tab.locator(".plan .warning")).to_contain_text("This rewrites the commits of feat")
    expect(tab.locator(".notice .primary")).to_have_count(0)
    copied = tab.evaluate("navigator.clipboard.readText()")
    [notice] = here.json("status")["notices"]
    done = here.call("sh", "-c", copied, cwd="/")

    assert re.search(r"&& detour fix \w+ --allow upstream-sync$", copied)
    assert copied.endswith(f" && {notice['next_command']}")
    assert done.returncode == 0, done.stderr
    assert subjects(team.ours) == ["Ours", "On feat", "Start"]
    expect(tab.locator(".notice")).to_have_count(0)


def test_a_fix_says_what_it_will_do_and_does_it_where_the_command_failed(
    project, tmp_path, monkeypatch, serve, visit
):
    needs("uv")
    Index(tmp_path / "index", monkeypatch).add("PyYAML", "6.0", {"yaml/__init__.py": ""})
    banners = "for n in range(40):\n    print('=== Starting up ===')\n"
    project.commit({"requirements.txt": "", "app.py": f"{banners}import yaml\n"})
    project.commit({"tool.py": "import yaml\n"})
    theirs, servers = make_venv(project / "env"), make_venv(tmp_path / "servers")
    failing = {
        "VIRTUAL_ENV": str(theirs),
        "PATH": f"{theirs}/bin:{project.call('printenv', 'PATH').stdout.strip()}",
    }
    for script in ("tool.py", "app.py"):
        project.detour("run", "--", "python", script, env=failing)
    monkeypatch.setenv("VIRTUAL_ENV", str(servers))
    monkeypatch.setenv("PATH", f"{servers}/bin", prepend=":")
    tab = visit(serve(project.root).url)
    notice = tab.locator(".notice").filter(has_text="python app.py")

    expect(notice.locator("pre")).to_contain_text("No module named 'yaml'")
    expect(notice.locator("pre")).not_to_contain_text("Starting up")
    expect(notice.locator(".plan")).to_contain_text(
        re.compile("pyyaml.* env.*requirements.txt", re.I)
    )
    button(notice, "Changes").click()
    expect(notice.locator(".diff ins")).to_contain_text(re.compile("pyyaml", re.I))
    button(notice, "Fix it").click()

    expect(tab.locator(".message")).to_contain_text("python tool.py had failed for the same reason")
    expect(tab.locator(".notice")).to_have_count(0)
    assert (installed(theirs), installed(servers)) == ({"pyyaml": "6.0"}, {})


def test_a_plan_that_has_changed_is_shown_again_before_it_is_carried_out(project, serve, visit):
    detach(project)
    tab = visit(serve(project.root).url)
    expect(tab.locator(".notice h3")).to_contain_text("HEAD is on no branch")

    def commit_first(route):
        project.commit({"a.txt": "three\n"})
        route.continue_()

    tab.route("**/fix", commit_first, times=1)
    button(tab, "Fix it").click()
    expect(tab.locator(".problem")).to_contain_text("no longer the one that was shown")
    commit = project.git("rev-parse", "HEAD")
    expect(tab.locator(".plan")).to_contain_text(commit[:12])
    assert rescue_branches(project) == []

    shown = tab.locator(".plan > p").text_content()
    button(tab, "Fix it").click()
    expect(tab.locator(".message")).to_contain_text("Fixed in project: create and check out")
    [branch] = rescue_branches(project)
    assert f" {branch} at " in shown and project.git("branch", "--show-current") == branch
    assert project.git("rev-parse", "HEAD") == commit


def test_half_a_fix_does_not_read_as_whole(project, serve, visit):
    project.commit({"app.py": "print(json.dumps(1), nowhere_to_be_found)\n"})
    overhear(project, "ruff check --select=F .")
    tab = visit(serve(project.root).url, has_clock=True)
    expect(button(tab, "Show the fix")).to_be_visible()
    expect(button(tab, "Fix it")).to_have_count(0)

    button(tab, "Show the fix").click()
    expect(tab.locator(".plan")).to_contain_text("import json")
    assert project.git("status", "--short") == "" and project.json("log")["events"] == []
    button(tab, "Fix it").click()

    message = tab.locator(".message[data-tone=warn]")
    expect(message).to_contain_text(re.compile("Partly fixed.*nowhere_to_be_found", re.S))
    tab.clock.fast_forward(60_000)
    expect(message).to_be_visible()


def test_a_failed_fix_is_seen_past_the_fold_and_not_blamed_on_the_next_failure(
    project, serve, visit
):
    detach(project)
    wait = "touch ../begun; until [ -e ../go ]; do sleep 0.05; done; exit 1"
    hook(project, "reference-transaction", wait)
    tab = visit(serve(project.root).url)
    try:
        button(tab, "Fix it").click()
        wait_until((project / "../begun").exists)
        button(tab, "1 notice").click()
    finally:
        (project / "../go").touch()

    expect(tab.locator(".message").last).to_contain_text("project, git push: Not fixed.")
    button(tab, "1 notice").click()
    expect(tab.locator(".problem")).to_contain_text("Not fixed.")
    expect(tab.locator("#spoken")).to_contain_text("Not fixed.")
    assert project.git("branch", "--show-current") == ""

    project.detour("run", "--", "git", "push")
    expect(tab.locator(".notice")).to_contain_text("2 times")
    expect(tab.locator(".problem")).to_have_count(0)

    (project / ".git/hooks/reference-transaction").unlink()
    button(tab, "Fix it").click()
    expect(tab.locator(".notice")).to_have_count(0)
    assert len(rescue_branches(project)) == 1


def test_a_conflict_that_needs_a_decision_has_no_fix_to_click(project, serve, visit):
    diverge(project, {"settings.py": DISPUTE})
    overhear(project, "git merge theirs")
    project.git("merge", "--abort")
    project.detour("run", "--", *MERGE)
    tab = visit(serve(project.root).url)

    expect(tab.locator(".advice")).to_contain_text(["settings.py", "settings.py"])
    expect(button(tab, "Fix it")).to_have_count(0)

    project.detour("run", "--", "git", "merge", "--abort")
    expect(tab.locator(".advice")).to_have_count(0)


def test_a_lock_that_has_gone_is_good_news(project, serve, visit):
    lock = lock_index(project)
    server = serve(project.root)
    tab = visit(server.url)
    tab.route("**/look", lambda route: route.abort())  # as if it went at the last moment
    button(tab, "Remove the lock…").click()
    tab.get_by_label("I have stopped").check()
    lock.unlink()

    later = visit(server.url)
    expect(later.locator(".advice").first).to_have_text("The lock has gone by itself.")
    expect(button(later, "Remove the lock…")).to_have_count(0)
    button(tab, "Remove the lock").click()

    expect(tab.locator(".message[data-tone=quiet]")).to_contain_text("The lock has gone")
    expect(tab.locator(".notice, .dock [data-tone=bad]")).to_have_count(0)


def test_a_partial_undo_names_what_was_restored_and_what_was_left(project, serve, visit):
    project.commit({"a.py": "import os\n", "b.py": "import os\n"})
    project.detour("run", "--", "ruff", "check", "--select=F", ".")
    project.write({"b.py": "mine = 1\n"})
    tab = visit(serve(project.root).url)
    tab.locator(".run-line").click()

    button(tab, "Undo").click()

    expect(tab.locator(".run-line .standing, .detours .standing")).to_have_text(
        ["Partly undone"] * 2
    )
    expect(tab.locator(".restored, .left")).to_have_text(["Restored: a.py", "Still changed: b.py"])
    [fix] = project.json("log")["fixes"]
    assert (fix["outcome"], fix["restored"], fix["left"]) == ("partly-undone", ["a.py"], ["b.py"])
    assert "Still changed: b.py." in project.detour("log").stdout


def test_a_killed_fix_is_not_applying_for_good(project, serve, visit):
    own = '[detours.mine]\nmatch = "broke"\nfix = "sleep 600"\n'
    trusted(project, own)
    tab = visit(serve(project.root).url)
    argv = ("run", "--yes", "--", "sh", "-c", "echo it broke; exit 3")
    with start(project, *argv, stderr=subprocess.DEVNULL) as run:
        try:
            tab.locator(".run-line").filter(has_text="it broke").click()
            expect(tab.locator(".detours .standing")).to_have_text("Applying")
        finally:
            run.kill()

    expect(tab.locator(".detours .standing")).to_have_text("Interrupted")


def test_a_log_with_a_gap_does_not_claim_to_be_whole(project, serve, visit):
    project.detour("run", "--", "sh", "-c", f"yes {'x' * 200} | head -c {MAX_LOG + 2**21}")
    tab = visit(serve(project.root).url)
    tab.locator(".run-line").click()
    button(tab, "Log").click()

    expect(tab.locator(".details")).to_contain_text("too long to keep whole")
    expect(tab.locator(".details")).not_to_contain_text("All of it")


def test_days_are_dates_and_times_are_in_each_language(project, serve, visit):
    result = project.json("run", "--", "sh", "-c", "exit 3")
    now = datetime.fromisoformat(project.json("log")["events"][0]["time"])
    for hours in (25, 47):
        copy_run(result, hours * 3600)
    noon = f"Etc/GMT{now.hour - 12:+}".replace("+0", "")  # it is about noon there
    tab = visit(serve(project.root, "--lang", "bilingual").url, timezone_id=noon)

    expect(tab.locator(".run-line time [lang=en]")).to_contain_text(["", "yesterday", "2 days ago"])
    expect(tab.locator(".run-line time [lang=zh-HK]")).to_contain_text(["", "昨日", "前日"])
    tab.locator(".run-line").last.click()
    expect(tab.locator(".facts [lang=en]")).to_contain_text(re.compile(r"\d{4}, 1:\d\d:\d\d\sPM"))
    expect(tab.locator(".facts [lang=zh-HK]")).to_contain_text("下午")


def test_a_failed_flow_says_why_what_is_left_and_how_to_resume(project, serve, visit):
    check = "[ -e ready ] || { echo 'error: no schema'; exit 7; }"
    steps = [
        {"id": "build", "run": "true"},
        {"id": "check", "run": check},
        {"id": "ship", "run": "true"},
    ]
    journal = journal_of(project.write({"detour.toml": flow(*steps)}).json("run"))
    journal.write_text(shifted(journal.read_text(), timedelta(hours=-9)))
    tab = visit(serve(project.root).url)
    tab.locator(".run-line").click()

    expect(tab.locator(".timeline .standing")).to_have_text(["Passed", "Failed", "Not run"])
    expect(tab.locator(".cause")).to_have_text("error: no schema")
    expect(tab.locator(".exit")).to_have_text("Exit code 7")
    resume = tab.locator(".details .to-copy code").text_content()
    assert project.write({"ready": ""}).call("sh", "-c", resume, cwd="/").returncode == 0

    expect(tab.locator(".run-line .standing")).to_have_text("Passed")
    expect(tab.locator(".took")).to_have_text(re.compile(r"[\d.]+m?s$"))  # without the night
    expect(tab.locator(".details .to-copy")).to_have_count(0)


def test_a_timeout_is_named_and_a_dry_run_has_its_diff(project, serve, visit):
    project.commit({"app.py": "import os\n"})
    late = project.json("run", "--timeout", "0.1", "--", "sleep", "60")["run_id"]
    dry = project.json("run", "--dry-run", "--", "ruff", "check", "--select=F", ".")["run_id"]

    tab = visit(f"{serve(project.root).url}#all?open={late},{dry}")

    expect(tab.locator(".headline").last).to_contain_text("the time limit of 0.1 s")
    expect(tab.locator(".detours .standing")).to_have_text("Proposed")
    expect(tab.locator(".diff del")).to_have_text("-import os")
    assert "-import os" in project.detour("log", dry).stdout
    assert "time limit" in project.detour("log", late).stdout


def test_dismiss_all_keeps_to_its_repository_and_to_what_it_asked_about(
    project, tmp_path, serve, visit
):
    other = type(project).create(tmp_path / "other")
    leave_notices(other, [9])
    leave_notices(project, [1, 2])
    tab = visit(serve().url)
    expect(tab.locator(".notice")).to_have_count(3)
    tab.locator("nav").get_by_role("link", name="project").click()
    expect(tab.locator(".notice")).to_have_count(2)

    button(tab, "Dismiss all").click()
    leave_notices(project, [1])  # the same command, so the same id
    expect(tab.locator(".notice").first).to_contain_text("2 times")
    button(tab, "Dismiss 2 notices").click()

    expect(tab.locator(".notice pre")).to_have_text(["job 1 broke"])
    assert len(other.json("status")["notices"]) == 1
