import hashlib
import json
import shlex

import pytest

from support.edits import block

BAD = block("missing = 0\n", "other = 0\n")
LONG = "".join(f"line {number}\n" for number in range(20))


@pytest.mark.parametrize(
    "command", [["diff", "HEAD~", "-C", "--color"], ["format-patch", "-1", "-C", "--stdout"]]
)
def test_a_whole_commit_is_applied_and_undone(project, command):
    project.commit(
        {
            "old name.txt": LONG,
            "café.txt": "a\n",
            "gone": "x\n",
            "run.sh": "ls\n",
            "-tail": "a\nb",
            "logo": b"\0\1",
        }
    )
    (project / "café.txt").chmod(0o600)
    before = project.snapshot()
    project.git("mv", "logo", "icon")
    project.git("rm", "-q", "old name.txt", "gone")
    (project / "run.sh").chmod(0o755)
    changes = {"in/new name.txt": LONG + "end\n", "café.txt": "é\n", "-tail": "a\nc\n", "empty": ""}
    project.commit(changes | {"bare": "no newline"}, "Change\n\n- one thing\n- another")
    after = project.snapshot()
    edit = project.call("git", *command).stdout
    project.git("checkout", "-q", "HEAD~")
    (project / "café.txt").chmod(0o600)
    (project / "sub").mkdir()

    done = project.detour("patch", input=edit, cwd="sub")
    assert done.returncode == 0, done.stderr
    assert "Deleted gone" in done.stdout and "Created empty" in done.stdout
    assert project.snapshot() == after
    assert project.json("patch", input=edit)["error_type"] == "ALREADY_APPLIED"
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before


def test_an_envelope_adds_moves_and_deletes(project):
    project.write({"a.py": "x = 1\n", "b.py": "y = 1\n"})
    edit = (
        "*** Begin Patch\n*** Add File: pkg/new.py\n+z = 1\n\n+w = 2\n"
        "*** Update File: a.py\n*** Move to: pkg/a.py\n@@\n-x = 1\n+x = 2\n"
        "*** Delete File: b.py\n*** End Patch\n"
    )
    assert len(project.json("patch", input=edit)["files"]) == 4
    files = {name: data for name, (data, _) in project.snapshot().items()}
    assert files == {"pkg/new.py": b"z = 1\n\nw = 2\n", "pkg/a.py": b"x = 2\n"}


def test_the_fallback_holds_across_processes_and_its_command_works(project):
    project.write({"-my file.py": "a = 1\n"})
    first = project.json("patch", "./-my file.py", "--session", "s", input=BAD)
    other = project.json("patch", "./-my file.py", "--session", "t", input=BAD)
    second = project.json("patch", "./-my file.py", input=BAD, env={"DETOUR_SESSION": "s"})
    assert first["error_type"] == other["error_type"] == "INVALID_DIFF"
    assert second["error_type"] == "INVALID_PATCH_LIMIT_EXCEEDED"
    command = shlex.split(second["message"].partition("content to: ")[2].splitlines()[0])
    assert second["hash"] in command
    assert project.call(*command, input="a = 2\n").returncode == 0
    assert project.read("-my file.py") == "a = 2\n"


def test_read_gives_the_content_and_its_hash(project):
    project.write({"a.txt": "café\n".encode("utf-16")})
    digest = hashlib.sha256("café\n".encode("utf-16")).hexdigest()
    assert project.json("patch", "a.txt", "--read") == {
        "path": "a.txt",
        "content": "café\n",
        "hash": digest,
    }
    plain = project.detour("patch", "a.txt", "--read")
    assert plain.stdout == "café\n" and digest in plain.stderr


def test_a_stale_hash_returns_the_current_file(project):
    project.write({"a.txt": "now\n"})
    done = project.detour(
        "patch", "a.txt", "--write", "--base-hash", "0" * 64, "--json", input="x\n"
    )
    reply = json.loads(done.stdout)
    assert (done.returncode, reply["error_type"], reply["content"]) == (1, "HASH_MISMATCH", "now\n")


def test_no_input_does_not_empty_a_file(project):
    project.write({"a.txt": "work\n"})
    assert project.detour("patch", "a.txt", "--write").returncode == 2
    assert project.read("a.txt") == "work\n"


def test_refusals_and_warnings_reach_stderr(project):
    project.write({"a.py": "total = 1\n"})
    refused = project.detour("patch", "a.py", input=block("total = 2\n", "total = 3\n"))
    assert refused.returncode == 1 and "1 | total = 1" in refused.stderr
    warned = project.detour(
        "patch", "a.py", "--lang", "zh-HK", input=block("total = 1\n", "total = (\n")
    )
    assert warned.returncode == 0 and "解析唔到" in warned.stderr
    assert project.detour("patch", "--read").returncode == 2
