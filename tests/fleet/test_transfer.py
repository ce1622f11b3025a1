import base64
import functools
import http.server
import socket
import threading

from detour.fleet.patches import commit_patch
from detour.fleet.transfer import Transfer
from support import Project
from support.fleets import CONFIG, PASSES, STALE, statuses


def test_a_silent_remote_fails_alone(fleet):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        fleet.list(f"git://127.0.0.1:{silent.getsockname()[1]}/app")
        fleet.add("passes", PASSES)
        report = fleet.json("--git-silence", "1")
    assert statuses(report) == ["FAILED", "PASSED"]
    assert "silent for 1 s" in report["repositories"][0]["message"]


class WantsPassword(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:hunter@2').decode()}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        return self.end_headers()


def test_a_password_in_a_url_is_used_and_kept_nowhere(fleet, isolated):
    origin = Project.create(fleet.root / "app")
    origin.commit({"check.sh": "cat .git/config; env; exit 1"})
    origin.git("update-server-info")
    handler = functools.partial(WantsPassword, directory=fleet.root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        fleet.list(f"http://me:hunter%402@127.0.0.1:{server.server_port}/app/.git")
        done = fleet.run(env={"no_proxy": "127.0.0.1"})
        server.shutdown()
    kept = "".join(path.read_text() for path in (isolated / "state").rglob("*") if path.is_file())
    assert '[remote "origin"]' in kept
    assert "hunter" not in kept + done.stdout + done.stderr
    assert "[redacted]@" not in kept


def test_a_repair_is_pushed_only_as_a_new_branch(fleet):
    origin = fleet.add("stale", STALE, url=True)
    taken = fleet.add("taken", STALE, url=True)
    taken.git("branch", "repairs")
    clean = fleet.add("clean", PASSES, url=True)
    unpublished = fleet.add("unpublished", STALE)
    unpublished.git("remote", "add", "origin", clean.root)
    before = [repo.git("for-each-ref") for repo in (taken, clean, unpublished)]
    done = fleet.run("--push-branch", "repairs")
    assert done.returncode == 1
    assert origin.git("show", "repairs:schema.out") == "new"
    assert origin.git("rev-parse", "repairs^") == origin.git("rev-parse", "main")
    assert [repo.git("for-each-ref") for repo in (taken, clean, unpublished)] == before
    assert "exists already" in done.stdout
    assert "on no remote" in done.stdout


def test_a_push_from_a_path_holds_neither_other_edits_nor_ignored_files(fleet):
    also_secret = CONFIG.replace("cp schema.in", "echo key > .env; cp schema.in")
    fleet.configure(also_secret.replace('["schema.out"]', '["schema.out", ".env"]'))
    origin = Project.create(fleet.root / "origin")
    origin.commit(STALE | {".gitignore": ".env\n", "notes": "a\n"})
    origin.git("clone", "-q", ".", "../mine")
    mine = Project(fleet.root / "mine").write({"notes": "b\n"})
    mine.git("add", "notes")
    fleet.list("../mine")
    assert fleet.json("--push-branch", "repairs")["repositories"][0]["pushed"] == "repairs"
    assert origin.git("diff", "--name-only", "main", "repairs") == "schema.out"
    assert mine.git("status", "--porcelain") == "M  notes\n M schema.out"


def test_a_patch_and_its_push_hold_every_kind_of_change(fleet):
    fleet.configure(
        '[[steps]]\nrun = "sh check.sh"\n'
        '[detours.build]\nmatch = "not built"\nfix = "sh build.sh"\nsafety = "auto"\n'
    )
    build = r"""
        printf '\0\377' > 'a "bïnary"'; printf '\0new' > image; printf 'caf\351\r\n' > latin
        touch empty; ln -s image link; rm gone; chmod +x tool; seq 700000 > large
    """
    check = "test -x tool || { echo not built; exit 1; }"
    files = {"check.sh": check, "build.sh": build, "image": "\0old", "gone": "x\n", "tool": "x\n"}
    origin = fleet.add("app", files, url=True)
    [repo] = fleet.json("--push-branch", "repairs")["repositories"]
    assert repo["pushed"] == "repairs"
    origin.git("apply", "--cached", repo["patch"])
    patched = origin.git("write-tree")
    origin.call("sh", "build.sh")
    origin.git("add", "--all")
    assert origin.git("write-tree") == patched == origin.git("rev-parse", "repairs^{tree}")


def test_a_push_leaves_out_a_mode_that_the_fix_did_not_change(fleet):
    origin = Project.create(fleet.root / "origin")
    origin.commit(STALE)
    origin.git("clone", "-q", ".", "../mine")
    (fleet.root / "mine/schema.out").chmod(0o777)  # as every file is on a Windows drive
    fleet.list("../mine")
    assert fleet.json("--push-branch", "repairs")["repositories"][0]["pushed"] == "repairs"
    assert origin.git("ls-tree", "repairs", "schema.out").startswith("100644")


def test_redone_work_finds_its_own_push_acceptable(project, tmp_path):
    base = project.commit({"a": "1\n"})
    patch = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n"
    for attempt in ("first", "second"):
        (scratch := tmp_path / attempt).mkdir()
        transfer = Transfer(str(project.root), scratch, 30)
        clone = transfer.clone()
        commit = commit_patch(clone, base, patch, "Repair", 1_700_000_000, scratch)
        transfer.push_new_branch(clone, commit, "repairs")
        assert project.git("rev-parse", "repairs") == commit
