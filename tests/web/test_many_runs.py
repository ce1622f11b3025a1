"""Finding a run among many, keeping the place, the week's summary, and accessibility."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import Project, needs, wait_until
from support.page import button, copy_run, detach, fail, link, lock_index, repair
from support.ports import reserved_port

FLAKY = """
import os
def test_it():
    assert not os.path.exists("../unlucky"), os.unlink("../unlucky")
"""
PHONE = {"width": 320, "height": 568}


def failures(project, count):
    """Runs of `job 1` to `job COUNT`, newest first, before one real run."""
    result = project.json("run", "--", "sh", "-c", "exit 3", "job NUMBER")
    for number in range(1, count + 1):
        copy_run(result, 60 * number, NUMBER=str(number))
    project.detour("status", "--dismiss", "all")
    return result


def test_every_run_is_reached_by_paging_search_and_filters(project, serve, visit):
    repair(project)
    project.detour("undo")
    project.detour("run", "--", "ruff", "check", "--select=F", ".")
    passed = project.json("run", "--", "true")
    for number in range(1, 6):
        copy_run(passed, -1000 * number)
    failures(project, 205)
    tab = visit(serve(project.root).url)
    commands = tab.locator(".run .what code")

    expect(tab.locator(".passes")).to_contain_text("5 passed")
    link(tab, "Older runs").click()
    expect(commands.first).to_contain_text("job 92'")
    link(tab, "Older runs").click()
    expect(commands.last).to_contain_text("job 205'")
    expect(link(tab, "Older runs")).to_have_count(0)
    link(tab, "Newer runs").click()
    expect(commands.first).to_contain_text("job 92'")

    tab.get_by_role("searchbox").fill("JOB 204'")
    expect(commands).to_have_text([re.compile("job 204")])
    expect(tab.locator("main")).not_to_have_attribute("aria-busy", "true")
    link(tab, "Repaired").click()
    expect(tab.locator("main")).to_contain_text("No runs match.")
    tab.get_by_role("searchbox").fill("app.py")
    expect(tab.locator(".run .standing")).to_have_text(["Repaired"])
    link(tab, "Undone").click()
    expect(tab.locator(".run .standing")).to_have_text(["Undone"])
    link(tab, "Failed").click()
    tab.get_by_role("searchbox").fill("")
    expect(tab.locator(".run .standing")).to_have_text(["Failed"] * 100)


def test_namesakes_are_told_apart_and_nothing_is_only_in_a_tooltip(tmp_path, serve, visit):
    work, home = (Project.create(tmp_path / name / "api") for name in ("work", "home"))
    home.detour("run", "--", "true")
    words = ["sh", "-c", "exit 3", *["a-long-argument"] * 12, "the-end"]
    for folder in ("client", "server"):
        work.write({f"{folder}/file": ""}).detour("run", "--", *words, cwd=folder)
    tab = visit(serve().url)

    expect(tab.locator("nav .name")).to_have_text(["All repositories", "home/api", "work/api"])
    expect(tab.locator(".source strong")).to_have_text(["work/api/server", "work/api/client"])
    expect(tab.locator(".run .folder")).to_have_text(["server/", "client/"])
    tab.locator(".run-line").last.click()
    for whole in (tab.locator(".title code"), tab.locator(".source").first):
        expect(whole).to_contain_text("the-end")
        assert whole.evaluate("(box) => box.scrollWidth <= box.clientWidth")
    expect(tab.locator(".notice .exact, .facts .exact")).to_have_text([re.compile(r":\d\d:")] * 3)
    expect(tab.locator("[title]")).to_have_count(0)


def test_the_place_outlasts_a_reload_back_and_a_restart(project, tmp_path, serve, visit):
    failures(project, 60)
    Project.create(tmp_path / "other").detour("run", "--", "true")
    server = serve("--port", reserved_port())
    tab = visit(server.url)
    link(tab, "project").click()
    tab.get_by_role("button", name="job 40'").click()
    button(tab, "Log").click()
    expect(tab.locator(".details")).to_contain_text("No output.")
    position = tab.evaluate("scrollY")
    assert position > 1000

    def expect_the_place():
        expect(tab.locator(".details")).to_contain_text("No output.")
        wait_until(lambda: abs(tab.evaluate("scrollY") - position) <= 1)

    tab.reload()
    expect_the_place()
    link(tab, "other").click()
    expect(tab.locator(".run")).to_have_count(1)
    tab.go_back()
    expect_the_place()

    server.stop()
    restarted = serve("--port", server.port)
    tab.wait_for_url(f"{restarted.url}**")
    expect_the_place()
    tab.go_back()  # to an address that has the old token
    expect(tab.locator("nav [aria-current]")).to_have_text("All repositories")
    assert tab.url.startswith(restarted.url)
    expect(visit(server.url).locator("main")).to_contain_text("This address is not valid.")


def test_an_open_run_stays_as_new_ones_arrive(project, tmp_path, serve, visit):
    result = failures(project, 0)
    Project.create(tmp_path / "other").detour("run", "--", "true")
    tab = visit(serve().url)
    tab.get_by_role("button", name="job NUMBER").click()

    for number in range(1, 8):
        copy_run(result, -number, NUMBER=str(number))

    expect(tab.get_by_role("button", name="job 7")).to_be_visible()
    expect(tab.locator(".details")).to_contain_text("job NUMBER")


def test_on_a_phone_the_locks_question_is_in_view_and_escape_cancels_it(project, serve, visit):
    lock_index(project)
    server = serve(project.root, "--lang", "bilingual")  # the question is then twice as long
    tab = visit(server.url, viewport=PHONE)

    tab.get_by_role("button", name="Remove the lock…").click()
    for name in ("Remove the lock", "Cancel"):
        expect(tab.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    tab.keyboard.press("Escape")

    expect(tab.get_by_role("button", name="Remove the lock…")).to_be_visible()
    visit(server.url, beside=tab).get_by_label("Language").select_option("zh-HK")
    expect(tab.get_by_label("語言")).to_have_value("zh-HK")
    expect(button(tab, "移除鎖定檔……")).to_be_visible()


@pytest.fixture
def week(project, tmp_path):
    """Two repositories with a little of everything."""
    repair(project)
    project.detour("undo")
    project.commit({"test_a.py": FLAKY, ".gitignore": "__pycache__\n.*_cache\n"})
    project.write({"../unlucky": ""})
    for _ in range(2):
        project.detour("run", "--", "pytest", "-q", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    other = Project.create(tmp_path / "other")
    for _ in range(2):
        fail(other, "error: the <b>cache</b> is cold\n")
    passed = other.json("run", "--", "true")
    for days in (3, 9):
        copy_run(passed, days * 86400)
    detach(other)
    return other


def test_the_week_is_counted_for_each_repository_and_for_all(week, serve, visit):
    def expect_rows(part, *rows):
        wait_until(
            lambda: (
                [*map(str.split, tab.locator(f".{part} tbody tr").all_inner_texts())]
                == [*map(str.split, rows)]
            )
        )

    tab = visit(serve().url)
    link(tab, "Last 7 days").click()

    expect_rows("repositories", "other 5 0 0 0 3", "project 3 1 0 1 1", "Total 8 1 0 1 4")
    expect_rows("by-detour", "lint-fix 1 0 1 0", "rescue-branch 0 0 0 1", "No detour 0 0 0 3")
    assert tab.locator(".chart rect:not([height='0'])").count() >= 4
    expect(tab.locator(".flaky .finding")).to_contain_text(["test_a.py::test_it"])
    expect(tab.locator(".recurring pre")).to_have_text("error: the <b>cache</b> is cold")
    draft = tab.locator(".recurring .to-copy code").text_content()
    assert "[detours." in week.call("sh", "-c", draft, cwd="/").stdout

    link(tab.locator("main"), "other").click()
    expect_rows("by-detour", "rescue-branch 0 0 0 1", "No detour 0 0 0 2")
    week.detour("run", "--", "false")
    expect_rows("by-detour", "rescue-branch 0 0 0 1", "No detour 0 0 0 3")


def test_axe_finds_nothing_in_light_in_dark_or_on_a_phone(week, project, serve, visit):
    tools = Path(needs("prettier")).parents[1]  # the node_modules of .ci/package.json
    axe = (tools / "axe-core/axe.min.js").read_text()
    lock_index(project)
    fail(week, "an error too long for its notice\n" * 60)
    server = serve("--lang", "bilingual")
    opened = ",".join(run["id"] for each in server.repositories() for run in each["runs"][:4])
    tab, found = visit(f"{server.url}#all?open={opened}&logs={opened[:24]}"), []
    tab.evaluate(axe)

    def examine(*looks):
        for scheme, size in looks:
            tab.emulate_media(color_scheme=scheme)
            tab.set_viewport_size(size)
            violations = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            found.extend((scheme, size, v["id"], v["nodes"][0]["html"]) for v in violations)
            assert tab.evaluate("document.documentElement.scrollWidth") == size["width"]

    desk = {"width": 1400, "height": 900}
    expect(tab.locator(".diff del")).to_be_visible()
    tab.get_by_role("button", name="Remove the lock…").click()
    examine(("dark", desk), ("light", PHONE), ("light", desk))
    tab.get_by_role("link", name="Last 7 days").click()
    expect(tab.locator(".chart")).to_be_visible()
    examine(("dark", PHONE), ("light", desk))
    tab.get_by_role("button", name="Show the whole error").first.click()
    expect(tab.get_by_role("dialog")).to_be_visible()
    examine(("dark", PHONE))
    assert found == []
