"""The stack of notices, in a browser."""

import subprocess

from playwright.sync_api import expect

from support import Project, wait_until
from support.page import button, detach, fail, leave_notices, lock_index, rescue_branches
from support.remotes import hook

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script> &amp; <b> a`x`'


def test_a_double_click_and_a_second_tab_make_one_branch(project, serve, visit):
    detach(project)
    server = serve(project.root)
    tab, other = visit(server.url), visit(server.url)
    expect(button(other, "Fix it")).to_be_visible()
    other.route("**/overview*", lambda route: route.fulfill(status=304))  # it has yet to hear
    sent = []
    tab.on("request", lambda request: request.url.endswith("/fix") and sent.append(request))

    button(tab, "Fix it").dblclick()
    button(other, "Fix it").click()

    expect(other.locator(".message")).to_be_visible()
    expect(tab.locator(".notice")).to_have_count(0)
    assert len(sent) == 1
    assert len(rescue_branches(project)) == 1
    assert [run["command"] for run in server.repositories()[0]["runs"]].count("detour fix") == 1


def test_a_double_click_does_not_reach_the_next_notice(project, serve, visit):
    leave_notices(project, range(3))
    tab = visit(serve(project.root).url)
    button(tab, "Dismiss").last.click()
    expect(tab.locator(".notice")).to_have_count(2)
    left = tab.locator(".notice pre").all_text_contents()

    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)

    expect(button(tab, "Dismiss").last).to_be_focused()
    leave_notices(project, [3])
    expect(tab.locator(".notice pre")).to_have_text(["job 3 broke", *left])


def test_a_repository_that_is_gone_keeps_its_notice_until_dismissed(project, serve, visit):
    detach(project)
    tab = visit(serve().url)
    project.root.rename(project.root.with_name("moved"))

    button(tab, "Fix it").click()
    expect(tab.locator(".notice .problem")).to_contain_text("no longer at")
    expect(tab.locator(".repository")).to_contain_text("Folder is gone")

    button(tab, "Dismiss").click()
    expect(tab.get_by_role("heading", name="Nothing has run yet")).to_be_visible()


def test_the_lock_takes_an_extra_step_and_the_owner_probe(project, serve, visit):
    lock = lock_index(project)
    tab = visit(serve(project.root).url)

    def confirm():
        button(tab, "Remove the lock…").click()
        expect(button(tab, "Remove the lock")).to_be_disabled()
        button(tab, "Remove the lock").click(force=True)
        tab.get_by_label("I have stopped all git and editor processes").check()
        assert lock.exists()
        button(tab, "Remove the lock").click()

    expect(tab.locator(".notice")).to_be_visible()
    expect(button(tab, "Fix it")).to_have_count(0)
    with subprocess.Popen(["git", "hash-object", "--stdin"], cwd=project.root, stdin=-1) as owner:
        confirm()
        expect(tab.locator(".problem")).to_contain_text(str(owner.pid))
    assert lock.exists()

    confirm()
    expect(tab.locator(".notice")).to_have_count(0)
    assert not lock.exists()


def test_markup_is_shown_as_text_and_an_unknown_error_has_no_fix(tmp_path, serve, visit):
    project = Project.create(tmp_path / "<b onclick=x>é")
    project.detour("run", "--", "sh", "-c", f"echo '{MARKUP}'; exit 3")
    tab = visit(serve(project.root).url)
    button(tab, "Show the run").click()
    button(tab, "Log").click()

    expect(tab.locator(".notice pre")).to_have_text(MARKUP)
    expect(tab.locator(".details pre")).to_contain_text([MARKUP, MARKUP])  # the cause, and the log
    expect(tab.locator(".repository h2")).to_have_text("<b onclick=x>é")
    expect(tab.locator(".notice button")).to_have_text(["Dismiss", "Show the run"])
    expect(tab.locator(".columns, .dock").locator("img, script, b")).to_have_count(0)
    assert tab.title() == "(1) Detour"

    project.detour("run", "--", "sh", "-c", "a=`true`; kill -9 $PPID")
    expect(tab.locator(".crash h3")).to_contain_text("a=`true`; kill")


def test_a_long_error_shows_its_cause_and_all_of_it_on_request(project, serve, visit):
    lines = [f"line {number}" for number in range(1000)]
    lines[500] = "error: the cause is in the middle"
    fail(project, "".join(f"\x1b[31m{line}\x1b[0m\n" for line in lines))
    tab = visit(serve(project.root).url)
    expect(tab.locator(".notice pre")).to_contain_text(lines[500])

    button(tab, "Show the whole error").click()

    whole = tab.get_by_role("dialog").locator("pre")
    expect(whole).to_have_text("\n".join(lines))
    assert whole.bounding_box()["height"] > 0.7 * tab.viewport_size["height"]
    tab.keyboard.press("Escape")
    expect(button(tab, "Show the whole error")).to_be_focused()

    fail(project, "a line of an endless error\n" * 5000)
    expect(tab.locator(".notice")).to_contain_text("2 times")
    button(tab, "Show the whole error").click()
    expect(tab.get_by_role("dialog")).to_contain_text("too long to keep whole")


def test_fifty_notices_take_no_focus_and_stay_in_their_corner(project, serve, visit):
    project.detour("run", "--", "true")
    tab = visit(serve(project.root).url, viewport={"width": 1280, "height": 720})
    tab.locator(".run-line").focus()

    leave_notices(project, range(50))

    expect(tab.locator(".notice")).to_have_count(50)
    expect(tab.locator("#spoken")).to_contain_text("from project")
    expect(tab.locator(".run-line")).to_be_focused()
    stack, main = (tab.locator(name).bounding_box() for name in (".stack", "main"))
    assert main["x"] + main["width"] < stack["x"] < stack["x"] + stack["width"] < 1280
    assert stack["y"] > 0 and 680 < stack["y"] + stack["height"] < 720

    button(tab, "Dismiss").last.click()
    expect(tab.locator(".notice")).to_have_count(49)
    button(tab, "Dismiss all").click()
    leave_notices(project, [50])  # unseen when the question was asked
    expect(tab.locator(".notice")).to_have_count(50)
    button(tab, "Dismiss 49 notices").click()
    expect(tab.locator(".notice pre")).to_have_text(["job 50 broke"])


def test_the_keyboard_alone_fixes_a_notice_and_keeps_its_place(project, serve, visit):
    leave_notices(project, [1])
    detach(project)
    tab = visit(serve(project.root).url)
    expect(tab.locator(".notice")).to_have_count(2)

    for key in ("Tab", "Enter", "Tab", "Tab", "Tab"):  # skip; fold, dismiss all, error, fix
        tab.keyboard.press(key)
    expect(button(tab, "Fix it")).to_be_focused()
    tab.keyboard.press("Enter")

    expect(tab.locator(".notice")).to_have_count(1)
    expect(tab.locator(".notice")).to_be_focused()
    tab.keyboard.press("Escape")
    expect(button(tab, "1 notice")).to_be_focused()
    expect(tab.locator(".notice")).to_have_count(0)


def test_a_slow_fix_is_said_to_be_late_and_still_reports_its_outcome(project, serve, visit):
    detach(project)
    wait = "touch ../begun; until [ -e ../go ]; do sleep 0.05; done"
    hook(project, "reference-transaction", wait)
    server = serve(project.root)
    tab, other = visit(server.url, has_clock=True), visit(server.url)
    try:
        button(tab, "Fix it").click()
        wait_until((project / "../begun").exists)
        expect(button(other, "Fixing…")).to_be_disabled()
        tab.clock.fast_forward(8000)
        expect(tab.locator(".message")).to_contain_text("accepted the request but did not answer")
    finally:
        (project / "../go").touch()

    expect(tab.locator(".message")).to_contain_text("Fixed in project")
    expect(other.locator(".notice")).to_have_count(0)
