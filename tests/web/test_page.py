"""Runs, languages and the connection, in a browser."""

import http.server
import signal
import subprocess
import threading

from playwright.sync_api import expect

from detour.text import render, say
from support import DETOUR, Project
from support.page import copy_run, detach, fail, repair, rescue_branches
from support.ports import reserved_port

FLOW = """
[[steps]]
id = "build"
run = "true"
[[steps]]
id = "migrate"
run = "echo applying 0042; until [ -e go ]; do sleep 0.05; done; echo applied"
"""


def test_a_fix_shows_its_diff_and_undo_leaves_a_later_edit_alone(project, serve, visit):
    repair(project)
    fixed = project.read("app.py")
    tab = visit(serve(project.root).url)
    tab.get_by_role("button", name="lint-fix Repaired").click()
    expect(tab.locator(".diff .file")).to_have_text("app.py")
    expect(tab.locator(".diff del").first).to_have_text("-import os")

    project.write({"app.py": "mine = 1\n"})
    tab.get_by_role("button", name="Undo", exact=True).click()
    expect(tab.locator(".message")).to_contain_text("Not everything was undone. app.py")
    assert project.read("app.py") == "mine = 1\n"

    project.write({"app.py": fixed.encode()})
    tab.get_by_role("button", name="Undo", exact=True).click()
    expect(tab.locator(".detours")).to_contain_text("Undone")
    expect(tab.get_by_role("button", name="Undo", exact=True)).to_have_count(0)
    assert project.git("diff") == ""


def test_a_run_is_followed_live_through_a_crash_and_its_resumption(project, serve, visit):
    project.write({"detour.toml": FLOW})
    tab = visit(serve().url)
    expect(tab.get_by_role("heading", name="Nothing has run yet")).to_be_visible()

    with subprocess.Popen([DETOUR, "run"], cwd=project.root, stdin=subprocess.DEVNULL) as run:
        try:
            tab.get_by_role("button", name="flow default Running").click()
            expect(tab.locator(".timeline .standing")).to_have_text(["Passed", "Running"])
            tab.get_by_role("button", name="Log").click()
            expect(tab.get_by_role("group", name="Log")).to_contain_text("applying 0042")
        finally:
            run.kill()

    report = tab.locator(".crash")
    expect(report).to_contain_text("Interrupted in migrate")
    expect(report).to_contain_text(f"Likely cause: {say('crash.killed')}")
    expect(report.locator("pre")).to_contain_text("applying 0042")
    project.write({"go": ""})
    resume = report.locator(".to-copy code").text_content()
    assert project.call("sh", "-c", resume, cwd="..").returncode == 0
    expect(report).to_have_count(0)
    expect(tab.locator(".run-line")).to_contain_text("Passed")
    expect(tab.get_by_role("group", name="Log")).to_contain_text("applied")


def test_choosing_a_repository_shows_its_earlier_runs(project, tmp_path, serve, visit):
    result = project.json("run", "--", "echo", "NUMBER")
    for number in range(1, 7):
        copy_run(result, number, NUMBER=str(number))
    Project.create(tmp_path / "other").detour("run", "--", "true")
    tab = visit(serve().url)
    expect(tab.locator(".run")).to_have_count(6)

    tab.get_by_role("link", name="Show earlier runs").click()

    tab.get_by_role("button", name="7 passed").click()
    expect(tab.locator(".run .what")).to_have_text([f"echo {n}" for n in ("NUMBER", *"123456")])
    expect(tab.locator("nav [aria-current]")).to_have_text("project")


def test_all_three_languages_leave_the_error_as_it_is(project, serve, visit):
    detach(project)
    english, cantonese = (
        render(say("kinds.detached-head-rescue-branch"), each) for each in ("en", "zh-HK")
    )
    tab = visit(serve(project.root, "--lang", "zh-HK").url)

    def expect_words(tag, explanations, fix):
        expect(tab.locator(".notice h3 .prose")).to_have_text(explanations)
        expect(tab.locator(".primary")).to_have_text(fix)
        expect(tab.locator("html")).to_have_attribute("lang", tag)
        expect(tab.locator(".notice pre")).to_contain_text("You are not currently on a branch.")

    expect_words("zh-HK", [cantonese], "修正")
    tab.get_by_label("語言").select_option("en")
    expect_words("en", [english], "Fix it")
    tab.get_by_label("Language").select_option("bilingual")
    tab.reload()
    expect_words("en", [english, cantonese], "Fix it 修正")

    tab.locator(".primary").click()
    expect(tab.locator("#spoken [lang=en]")).to_contain_text("Fixed in project: create")
    expect(tab.locator("#spoken [lang=zh-HK]")).to_contain_text("已經喺 project 修正")
    expect(tab.locator("#spoken [lang=zh-HK]")).not_to_contain_text("create")


def test_it_tells_a_silent_server_from_an_absent_one_and_recovers(project, serve, visit):
    server = serve(project.root, "--port", reserved_port())
    tab = visit(server.url, has_clock=True)
    trouble = tab.get_by_role("status")
    expect(tab.locator(".welcome")).to_be_visible()

    server.process.send_signal(signal.SIGSTOP)
    tab.clock.run_for(10_000)
    expect(trouble).to_contain_text("accepted the request but did not answer in time")
    server.process.send_signal(signal.SIGCONT)
    expect(trouble).to_be_empty()

    server.stop()
    expect(trouble).to_contain_text("could not be reached")
    fail(project, "while it was down")
    restarted = serve(project.root, "--port", server.port)
    expect(tab.locator(".notice pre")).to_have_text("while it was down")
    assert tab.url == restarted.url != server.url


def test_another_origin_is_refused_even_with_the_token(project, serve, visit):
    detach(project)
    server = serve(project.root)
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    send = "([url, fields]) => fetch(url, {method: 'POST', mode: 'no-cors', body: JSON.stringify(fields)}).then(() => 'sent', () => 'blocked')"
    request = [f"{server.url}api/fix", server.only_notice()]

    with site:
        visit(f"http://127.0.0.1:{site.server_port}/").evaluate(send, request)
        site.shutdown()
    assert rescue_branches(project) == []

    visit(server.url).evaluate(send, request)  # the same request, from the page itself
    assert len(rescue_branches(project)) == 1


def test_it_fits_a_phone_in_the_dark_and_loads_nothing_from_elsewhere(project, serve, visit):
    repair(project)
    fail(project, "x" * 400)
    server = serve(project.root, "--lang", "bilingual")
    tab = visit(server.url, viewport={"width": 320, "height": 640}, color_scheme="dark")

    tab.get_by_role("button", name="1 notice").click()
    tab.get_by_role("button", name="lint-fix").click()
    expect(tab.locator(".diff")).to_be_visible()
    tab.get_by_role("button", name="1 notice").click()

    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    expect(tab.get_by_role("button", name="Dismiss")).to_be_in_viewport()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(17, 19, 20)")
    loaded = tab.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert loaded and all(url.startswith(server.url) for url in loaded)
