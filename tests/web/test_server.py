"""The server by itself, as if the page enforced nothing."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from detour.core.kinds import KINDS
from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.store import notices
from detour.store.history import StoredRun
from detour.text import catalog
from detour.web import gate, run_list
from detour.web.actions import Fixer
from detour.web.reading_ahead import ReadingAhead
from detour.web.summary import summary_of
from detour.web.wording import typed_in
from support import REPOSITORY, Project, wait_until
from support.page import detach, fail, lock_index, overhear, repair, rescue_branches
from support.ports import reserved_port
from support.remotes import Team, hook, state


def refusal(response):
    return response.status_code, response.json()["error_type"]


def test_it_listens_on_loopback_with_a_new_token_and_stops_quietly(serve, isolated):
    first = serve()
    sockets = psutil.Process(first.process.pid).net_connections()
    assert [each.laddr for each in sockets if each.status == "LISTEN"] == [
        ("127.0.0.1", first.port)
    ]
    assert re.fullmatch("[0-9a-f]{32}", first.token)
    assert (isolated / "state/page-address").stat().st_mode & 0o077 == 0

    second = serve()
    assert first.port != second.port and first.token != second.token
    assert second.get("words").status_code == 200
    assert (second.stop(), second.process.returncode) == (b"", 0)


def test_a_click_that_mends_one_of_two_faults_says_so(project):
    project.commit({"a.py": "import os\n\na = 1\nprint(a == None)\n"})
    overhear(project, "ruff check --select=F,E711 .")
    [notice] = notices.open_notices(str(project.root))
    said = Fixer().fix(str(project.root), notice.id, notice.kind, is_confirmed=False)
    assert re.match("Partly fixed.*a.py:4", said["message"]["en"], re.S) and said["has_warnings"]


def test_a_restart_revokes_the_token_and_only_the_first_browser_follows_it(serve, isolated):
    def moved_to(server, key):
        stale = server.client.get(f"{server.origin}/{first.token}/", headers={"Detour-Key": key})
        assert refusal(stale) == (403, "WRONG_TOKEN")
        return stale.json().get("moved_to")

    first = serve("--port", reserved_port())
    first.post("pair", key="mine")
    first.post("pair", key="a-latecomers")
    first.stop()
    kept = (isolated / "state/page-address").read_text()
    assert first.token not in kept and "mine" not in kept

    second = serve()
    assert second.port == first.port
    assert [moved_to(second, key) for key in ("", first.token, "a-latecomers")] == [None] * 3
    assert moved_to(second, "mine") == f"/{second.token}/"

    second.post("pair", key="mine")
    assert moved_to(serve("--port", 0), "mine") is None


def test_the_token_the_host_and_the_origin_are_checked(project, serve):
    detach(project)
    server = serve(project.root)
    client, click = server.client, server.only_notice()

    for path in ("/", "/api/overview", "/main.js", f"/{server.token[:-1]}/", "/é/"):
        assert refusal(client.get(server.origin + path)) == (403, "WRONG_TOKEN")
    assert "`detour ui`" in client.get(server.origin, headers={"Accept": "text/html"}).text
    for host in ("example.invalid", f"localhost.example.invalid:{server.port}"):
        assert refusal(client.get("", headers={"Host": host})) == (403, "WRONG_HOST")
    assert client.get("", headers={"Host": "localhost:9000"}).status_code == 200
    for origin in ("null", "http://example.invalid", "http://127.0.0.1", None):
        sent = client.post("api/fix", json=click, headers={"Origin": origin} if origin else {})
        assert refusal(sent) == (403, "WRONG_ORIGIN")
    assert rescue_branches(project) == []

    for response in (client.get(""), client.get("nothing"), client.get(server.origin)):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_get_changes_nothing(project, serve, isolated):
    repair(project)
    detach(project)
    project.detour("run", "--", "sh", "-c", "kill -9 $PPID")
    server = serve(project.root)
    project.detour("status")  # waits for the crash note
    before = state(project), Project(isolated).snapshot()

    click, [repository] = server.only_notice(), server.repositories()
    for name in ("look", "fix", "undo", "dismiss", "dismiss_crash", "pair"):
        assert server.get(name, **click).status_code == 405
    assert server.get("error", **click).status_code == 200
    assert server.get("summary", days="2020-01-01").status_code == 200
    assert server.post("look", **click).json()["fixes"]
    for run in repository["runs"]:
        for name in ("timeline", "log"):
            assert server.get(name, repository=repository["id"], id=run["id"]).status_code == 200

    assert (state(project), Project(isolated).snapshot()) == before
    [crash] = repository["crashes"]
    server.post("dismiss_crash", repository=repository["id"], id=crash["id"])
    assert server.repositories()[0]["crashes"] == []


def test_the_routes_answer_with_the_fields_that_were_released(project, serve):
    def has(answer, names):
        return answer.keys() >= {*names.split()}

    repair(project)
    project.detour("run", "--", "sh", "-c", "kill -9 $PPID")
    fail(project, "it broke")
    server = serve(project.root)
    [repository], click = server.repositories(), server.only_notice()
    [run] = [each for each in repository["runs"] if each["detours"]]
    of_run = {"repository": repository["id"], "id": run["id"]}
    unit = server.get("timeline", **of_run).json()["units"][0]

    assert has(server.get("words").json(), "language catalogs")
    assert has(repository, "id name path is_gone notices runs has_more crashes")
    assert has(run, "id revision command status started_at ended_at detours")
    assert has(
        repository["notices"][0],
        "id kind time repeats command explanation error is_cut offer advice to_copy is_busy",
    )
    assert has(
        repository["crashes"][0], "id unit pid started_at cause last_output half_applied resume"
    )
    assert has(unit, "type id command status summary fixes")
    assert has(unit["fixes"][0], "detour outcome summary detail diff lines_left_out can_undo")
    assert has(server.get("log", **of_run).json(), "text is_cut path")
    assert server.get("error", **click).json()["error"] == "it broke"
    assert has(server.post("undo", **of_run).json()["message"], "en zh-HK")
    dismissed = server.post("dismiss", repository=repository["id"], ids=[click["id"]])
    assert dismissed.json() == {"dismissed": [click["id"]]}


def test_only_one_click_fixes_that_destroy_nothing_are_applied(project, serve):
    server, root = serve(project.root), str(project.root)
    refused = [name for name, kind in KINDS.items() if kind.destructive or not kind.one_click]
    for kind in (*refused, "from-a-later-version"):
        notices.leave(root, root, Failure("error", "git push", 1), kind, ())
        click = server.only_notice() | {"kind": kind, "confirmed": True}
        assert refusal(server.post("fix", **click)) == (409, "NOT_ONE_CLICK")
    assert server.repositories()[0]["runs"] == []


def test_the_lock_needs_its_confirmation_and_the_kind_that_was_shown(project, serve):
    lock = lock_index(project)
    server = serve(project.root)
    click = server.only_notice()

    for confirmed in (False, "true", 1):
        sent = server.post("fix", **click, confirmed=confirmed)
        assert refusal(sent) == (409, "NEEDS_CONFIRMATION")
    sent = server.post("fix", **click | {"kind": "lint-errors"}, confirmed=True)
    assert refusal(sent) == (409, "NOTICE_CHANGED")
    sent = server.post("fix", **click, time="2020-01-01T00:00:00.000Z", confirmed=True)
    assert refusal(sent) == (409, "NOTICE_CHANGED")
    assert lock.exists()


def test_clicks_that_race_through_two_servers_fix_once(project, serve):
    detach(project)
    servers = [serve(project.root), serve(project.root)]
    click = servers[0].only_notice()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda server: server.post("fix", **click), servers * 4))

    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert len(rescue_branches(project)) == 1


def test_a_click_fixes_code_that_failed_elsewhere(project, serve):
    project.commit({"app.py": "print(json.dumps(1))\n"})
    failure = Failure(project.call("python", "app.py").stderr, "python app.py", 1)
    found, root = diagnose(failure), str(project.root)
    notices.leave(root, root, failure, found.kind, found.findings)
    server = serve(project.root)

    assert "import json" in server.post("fix", **server.only_notice()).json()["message"]["en"]
    assert project.call("python", "app.py").stdout == "1\n"


def test_a_click_does_what_was_shown_or_nothing(project, serve):
    project.commit({"app.py": "import os\n"})
    overhear(project, "ruff check --select=F .")
    server = serve(project.root)
    click = server.only_notice()
    shown = server.post("look", **click).json()

    project.write({"app.py": "import os\nimport sys\n"})  # the same words, and another diff
    for plan in (shown["plan_with_changes"], "of other words"):
        assert refusal(server.post("fix", **click, plan=plan)) == (409, "PLAN_CHANGED")
    assert project.read("app.py") == "import os\nimport sys\n"

    assert server.post("fix", **click, plan=shown["plan"]).status_code == 200
    assert "import os" not in project.read("app.py")


def test_a_push_refused_in_the_shell_has_the_terminals_warning_and_step(tmp_path, serve):
    team = Team(tmp_path)
    team.diverge()
    said = team.ours.call("bash", "-c", 'eval "$(detour shell bash)"; git push').stderr

    [notice] = serve(team.ours.root).repositories()[0]["notices"]

    assert "This rewrites" in (warning := notice["fixes"][0]["warning"]["en"]) and warning in said
    assert said.endswith(f"detour: {notice['advice']['en']}\n")


def test_stopping_the_server_lets_a_fix_finish(project, serve):
    detach(project)
    hook(
        project, "reference-transaction", "touch ../begun; until [ -e ../go ]; do sleep 0.05; done"
    )
    server = serve(project.root)

    with ThreadPoolExecutor() as pool:
        click = pool.submit(server.post, "fix", **server.only_notice())
        try:
            wait_until((project / "../begun").exists)
            server.process.terminate()
            process = psutil.Process(server.process.pid)
            wait_until(lambda: all(each.status != "LISTEN" for each in process.net_connections()))
        finally:
            (project / "../go").touch()

    assert click.result().status_code == 200
    assert server.process.wait(60) == 0
    assert rescue_branches(project) == [project.git("branch", "--show-current")]


def test_a_pull_that_was_found_unsafe_is_not_offered_for_copying(tmp_path, serve):
    ours = Team(tmp_path).ours
    ours.git("commit", "-q", "--amend", "-m", "Without the secret")
    ours.detour("run", "--", "git", "push")

    [notice] = serve(ours.root).repositories()[0]["notices"]

    assert (notice["offer"], notice["to_copy"]) == (None, None)
    assert "amended" in notice["advice"]["en"] and "強制推送" in notice["advice"]["zh-HK"]


@pytest.mark.parametrize(
    "line", ["true; touch 'a b'", "false || touch 'a b'", ":\ntouch 'a b' # c"]
)
def test_no_part_of_a_copied_line_runs_in_another_folder(project, line):
    copied = typed_in(str(project / "there"), line)
    project.call("sh", "-c", copied)
    assert project.snapshot() == {}

    (project / "there").mkdir()
    project.call("sh", "-c", copied)
    assert [*project.snapshot()] == ["there/a b"]


def test_a_notice_says_that_its_command_ran_out_of_time(project, serve):
    project.detour("run", "--timeout", "0.1", "--", "sleep", "60")

    [notice] = serve(project.root).repositories()[0]["notices"]

    assert "time limit" in notice["explanation"]["en"] and "時限" in notice["explanation"]["zh-HK"]
    assert notice["advice"]["en"].startswith("Next: give it")


def test_why_a_step_died_is_told_in_both_languages(project, serve):
    run = project.json("run", "--", "sh", "-c", "kill -TERM $$")["run_id"]
    server = serve(project.root)

    [unit] = server.get("timeline", repository=server.repositories()[0]["id"], id=run).json()[
        "units"
    ]

    assert unit["summary"] == {"en": "killed by SIGTERM", "zh-HK": "被 SIGTERM 終止"}


def test_a_custom_fix_that_waits_for_consent_is_left_to_the_terminal(project, serve):
    project.commit({"detour.toml": '[detours.mine]\nmatch = "broke"\nfix = "touch mended"\n'})
    project.detour("trust")
    project.detour("run", "--", "sh", "-c", "echo it broke; exit 3")
    server = serve(project.root)

    [notice] = server.repositories()[0]["notices"]

    assert notice["explanation"]["en"] == "The failure matches mine."
    assert notice["to_copy"].endswith(f"&& detour fix {notice['id']} --yes")
    assert refusal(server.post("fix", **server.only_notice())) == (409, "NOT_ONE_CLICK")
    assert not (project / "mended").exists()


def test_an_excerpt_keeps_a_long_last_line(project, serve):
    fail(project, "a long line " * 500 + "is the cause\n\n")

    [notice] = serve(project.root).repositories()[0]["notices"]

    assert notice["is_cut"] and "is the cause" in notice["error"]


def test_a_fix_never_moves_to_the_repository_around_one_that_went(project, serve):
    inner = Project.create(project / "inner")
    detach(inner)
    project.commit({".gitignore": "inner\n"})
    project.git("switch", "-q", "--detach")
    server = serve(inner.root)
    shutil.rmtree(inner / ".git")

    assert refusal(server.post("fix", **server.only_notice())) == (409, "NO_DIRECTORY")
    assert rescue_branches(project) == []


def test_bad_requests_are_refused_and_other_repositories_are_out_of_reach(project, tmp_path, serve):
    other = Project.create(tmp_path / "other")
    detach(other)
    elsewhere, server = serve(other.root).only_notice(), serve(project.root)
    own = server.repositories()[0]["id"]

    def send(body):
        return refusal(
            server.client.post("api/fix", content=body, headers={"Origin": server.origin})
        )

    assert refusal(server.post("fix", **elsewhere)) == (409, "NO_SUCH_REPOSITORY")
    assert refusal(server.post("undo", repository=own, id="")) == (400, "USAGE")
    assert refusal(server.get("log", repository=own, id="../..")) == (409, "NO_SUCH_RUN")
    for body in (b"", b"[]", b"\xff", b"[" * 50_000, b'{"repository": 1, "id": [], "kind": "x"}'):
        assert send(body) == (400, "USAGE")
    assert send(b" " * (gate.MAX_BODY + 1)) == (413, "TOO_LARGE")
    assert refusal(server.get("overview", show="everything")) == (400, "USAGE")
    assert refusal(server.get("summary", days="2,1")) == (400, "USAGE")
    assert refusal(server.post("dismiss", repository=own, ids=["a"], times=[1])) == (400, "USAGE")
    for path in ("%2e%2e/app.py", "%00"):
        assert server.client.get(path).status_code == 404


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_odd_bytes_and_damaged_state_do_not_break_the_overview(tmp_path, serve):
    project = Project.create(tmp_path / os.fsdecode(b"caf\xe9"))
    log = Path(project.json("run", "--", "sh", "-c", r"printf '\377 10%%\r done\n'; exit 3")["log"])
    with open(log.with_name("journal.jsonl"), "ab") as journal:
        journal.write(b'[1]\n{"event": "unit-start"}\n{"torn')
    (log.parents[2] / "notices/broken.json").write_text("{")
    server = serve()

    [repository] = server.repositories()

    [run], [notice] = repository["runs"], repository["notices"]
    assert run["status"] == "FAILED" and "done" in notice["error"]
    shown = server.get("log", repository=repository["id"], id=run["id"]).json()["text"]
    assert "done" in shown and "10%" not in shown
    steps = server.get("timeline", repository=repository["id"], id=run["id"]).json()
    assert "3 damaged lines" in steps["damage"]["en"]


def test_an_idle_poll_is_empty_and_a_change_is_not(project, serve):
    fail(project, "first")
    server = serve(project.root)
    known = {"If-None-Match": server.get("overview").headers["ETag"]}
    assert server.client.get("api/overview", headers=known).status_code == 304

    fail(project, "again")

    [repository] = server.client.get("api/overview", headers=known).json()["repositories"]
    assert [(n["error"], n["repeats"]) for n in repository["notices"]] == [("again", 2)]


def test_after_the_start_no_search_or_summary_reads_a_journal_again(project, monkeypatch):
    repair(project)
    root = str(project.root)
    ReadingAhead([root]).wait()
    monkeypatch.delattr(StoredRun, "events")

    found = run_list.runs_of(root, run_list.Wanted(words=("app.py",)), "another revision")

    assert [run["detours"] for run in found["runs"]] == [["lint-fix"]]
    assert summary_of({"id": root}, ["2000"], None)["total"]["repaired"] == 1


def test_what_keeps_it_from_starting_is_said_plainly(project, serve):
    assert project.json("ui", "--port", serve().port)["error_type"] == "NO_PORT"
    assert project.json("ui", "--port", "70000")["error_type"] == "USAGE"
    assert project.json("ui", "missing")["error_type"] == "NO_DIRECTORY"
    script = "import sys; sys.modules['uvicorn'] = None; from detour.cli.main import main; main()"
    assert "`ui` extra" in project.call(sys.executable, "-c", script, "ui").stderr


def test_the_scripts_and_the_catalog_have_the_same_keys():
    package = REPOSITORY / "src/detour"
    files = [*package.glob("web/*.py"), *package.glob("web/static/*.js"), package / "cli/ui.py"]
    used = {key for file in files for key in re.findall(r'"page\.(\w+)"', file.read_text())}
    released = {"asks_first", "destructive"}
    assert used | released == {key for key in catalog("en", "page") if "." not in key}
