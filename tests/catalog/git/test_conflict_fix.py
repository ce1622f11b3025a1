import codecs

import pytest

from support.conflicts import (
    DISPUTE,
    MERGE,
    NEIGHBOURS,
    VERSIONS,
    diverge,
    run,
    state,
    stop_at,
)
from support.remotes import hook

RESUME = ("git", "merge", "--continue")


def test_a_merge_is_resolved_and_committed(project):
    ours = diverge(project, {"app.py": VERSIONS, "AUTHORS": ("Ann\n", "Ann\nZoe\n", "Ann\nBob\n")})
    project.write({"notes": "unsaved thoughts\n"})

    result = run(project, *MERGE)

    assert (result["status"], result["exit_code"]) == ("REPAIRED", 0)
    assert sorted(result["detours"][0]["changed"]) == ["AUTHORS", "app.py"]
    assert project.git("rev-parse", "HEAD^1", "HEAD^2").split() == [
        ours,
        project.git("rev-parse", "theirs"),
    ]
    assert project.git("log", "-1", "--format=%B") == "Merge branch 'theirs'"
    assert (project.read("app.py"), project.read("AUTHORS")) == (VERSIONS[2], "Ann\nBob\nZoe\n")
    assert project.git("status", "--short") == "M notes"


def test_without_consent_the_conflict_waits_for_detour_fix(project):
    diverge(project, {"app.py": VERSIONS})
    assert project.json("run", "--", *MERGE)["status"] == "NEEDS_CONFIRMATION"
    assert "<<<<<<<" in project.read("app.py")

    assert project.detour("fix", "--yes").returncode == 0
    assert project.git("show", "HEAD:app.py") == VERSIONS[2].strip()


def test_one_dispute_leaves_every_file_alone_and_names_both_sides(project):
    diverge(project, {"app.py": VERSIONS, "limits.py": tuple(f"# Limits\n{t}" for t in DISPUTE)})
    left_by_git = stop_at(project, *MERGE)
    project.git("merge", "--abort")

    result = run(project, *MERGE)

    assert (result["status"], result["exit_code"]) == ("FAILED", 1)
    assert state(project) == left_by_git
    for words in (
        "limits.py:2",
        "`TIMEOUT = 20`",
        "`TIMEOUT = 30`",
        "Their change",
        "git merge --abort",
    ):
        assert words in result["handoff"]


def test_each_side_is_named_by_its_last_change_to_the_disputed_files(project):
    diverge(project, {"app.py": DISPUTE})
    project.commit({"other": ""}, "Unrelated")
    handoff = run(project, *MERGE)["handoff"]
    assert " Our change. Theirs: " in handoff


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        (("a\n", "b\n", None), "theirs deleted it"),
        (("a\n", None, "b\n"), "ours deleted it"),
        ((b"\0a", b"\0b", b"\0c"), "binary"),
    ],
)
def test_conflicts_that_are_not_about_lines_are_explained(project, texts, reason):
    diverge(project, {"file": texts})
    assert reason in run(project, *MERGE)["handoff"]
    assert project.git("ls-files", "--unmerged")


def test_bolder_rules_need_a_check_that_passes(project):
    diverge(project, {"app.py": NEIGHBOURS})
    assert "--merge-check" in run(project, *MERGE)["handoff"]
    left_by_git = state(project)

    project.git("merge", "--abort")
    failed = run(
        project,
        *MERGE,
        options=["--merge-check", "sh -c 'echo Broken; exit 3'"],
    )
    assert failed["exit_code"] == 1
    assert "Broken" in failed["handoff"]
    assert state(project) == left_by_git

    project.git("merge", "--abort")
    assert (
        run(project, *MERGE, options=["--merge-check", "grep -q 'b = 2' app.py"])["exit_code"] == 0
    )
    assert project.read("app.py") == "a = 2\nb = 2\n"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["crlf", "bom", "latin-1", "utf-16", "unended"],
)
def test_a_file_stays_as_it_was_saved(project, save):
    name = "-dé jà/[v].txt"
    texts = tuple(save(f"Café\n=======\n{text}") for text in VERSIONS)
    diverge(project, {name: texts})
    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert (project / name).read_bytes() == texts[2]


def test_one_side_changing_line_ends_keeps_the_other_sides_edit(project):
    diverge(project, {"a.txt": ("a\r\nb\r\n", "a\r\nc\r\n", "a\nb\n")})
    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert project.read("a.txt") == "a\nc\n"


@pytest.mark.parametrize(
    "options",
    [
        ("-c", "merge.conflictStyle=diff3", "merge"),
        ("-c", "merge.conflictStyle=zdiff3", "merge"),
        ("merge", "--strategy=resolve"),
    ],
)
def test_any_marker_style_and_strategy(project, options):
    diverge(project, {"app.py": VERSIONS})
    assert run(project, "git", *options, "theirs")["status"] == "REPAIRED"
    assert project.read("app.py") == VERSIONS[2]


def test_attributes_for_line_ends_and_marker_size_are_followed(project):
    project.write({".gitattributes": "*.py text eol=crlf conflict-marker-size=12\n"})
    diverge(project, {"app.py": VERSIONS})
    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert project.read("app.py") == VERSIONS[2].replace("\n", "\r\n")
    assert project.git("ls-files", "--eol", "app.py").startswith("i/lf")


@pytest.mark.parametrize("attribute", ["merge=picky", "-merge"])
def test_a_merge_driver_has_the_last_word(project, attribute):
    project.write({".gitattributes": f"app.py {attribute}\n"})
    project.git("config", "merge.picky.driver", "false")
    diverge(project, {"app.py": VERSIONS})
    assert "merge driver" in run(project, *MERGE)["handoff"]
    assert project.read("app.py") == VERSIONS[1]


def test_what_rerere_remembers_is_used(project):
    project.git("config", "rerere.enabled", "true")
    ours = diverge(project, {"limits.py": DISPUTE})
    stop_at(project, *MERGE)
    project.commit({"limits.py": "TIMEOUT = 25\n"})
    project.git("reset", "--hard", ours)

    assert run(project, *MERGE)["status"] == "REPAIRED"
    assert project.git("show", "HEAD:limits.py") == "TIMEOUT = 25"


def test_rerere_does_not_learn_from_a_rule(project):
    project.git("config", "rerere.enabled", "true")
    diverge(project, {"app.py": VERSIONS})
    run(project, *MERGE)
    assert project.detour("undo").returncode == 0

    stop_at(project, *MERGE)
    assert "<<<<<<<" in project.read("app.py")


@pytest.mark.parametrize("rerere", ["true", "false"])
@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda text: f"# Ask Ann\n{text}", "yours to finish"),
        (lambda text: text.partition("\n")[2], "yours to finish"),
        (lambda text: "half = \n", "left in app.py, so git may only need `git add`. When the"),
    ],
)
def test_a_file_that_the_user_has_begun_is_theirs(project, edit, said, rerere):
    project.git("config", "rerere.enabled", rerere)
    diverge(project, {"app.py": VERSIONS})
    stop_at(project, *MERGE)
    before = state(project.write({"app.py": edit(project.read("app.py"))}))

    assert said in " ".join(run(project, *RESUME)["handoff"].split())
    assert state(project) == before


def test_staged_markers_are_never_committed(project):
    diverge(project, {"app.py": VERSIONS, "limits.py": DISPUTE})
    stop_at(project, *MERGE)
    project.git("add", "limits.py")
    before = state(project)

    assert "staged with conflict markers" in run(project, *RESUME)["handoff"]
    assert state(project) == before


def test_git_commit_is_repeated_with_its_own_message(project):
    diverge(project, {"app.py": VERSIONS, "limits.py": DISPUTE})
    stop_at(project, *MERGE)
    project.write({"limits.py": "TIMEOUT = 25\n"}).git("add", "limits.py")

    assert run(project, "git", "commit", "-m", "Join them")["status"] == "REPAIRED"
    assert project.git("log", "-1", "--merges", "--format=%s") == "Join them"
    assert project.git("status", "--short") == ""


def test_unrelated_staged_work_is_not_swept_into_the_merge(project):
    ours = diverge(project, {"app.py": VERSIONS})
    project.json("run", "--", *MERGE)
    project.write({"notes": "private\n"}).git("add", "notes")

    done = project.detour("fix", "--yes")

    assert "git merge --continue" in done.stdout + done.stderr
    assert project.git("rev-parse", "HEAD") == ours
    assert project.git("status", "--short").splitlines() == ["M  app.py", "M  notes"]


@pytest.mark.parametrize("option", ["--no-commit", "--squash"])
def test_a_merge_that_was_not_to_commit_does_not(project, option):
    ours = diverge(project, {"app.py": VERSIONS})
    assert run(project, "git", "merge", option, "theirs")["status"] == "REPAIRED"
    assert (project.git("rev-parse", "HEAD"), project.git("status", "--short")) == (
        ours,
        "M  app.py",
    )


def test_a_hook_that_rejects_the_commit_puts_the_stop_back(project):
    diverge(project, {"app.py": VERSIONS})
    script = hook(project, "pre-commit", "echo Not today; exit 1")
    left_by_git = stop_at(project, *MERGE)
    project.git("merge", "--abort")

    said = run(project, *MERGE)["handoff"]
    assert "Not today" in said and "run your command again" in said
    assert state(project) == left_by_git
    script.unlink()
    assert run(project, *MERGE)["status"] == "REPAIRED"


@pytest.mark.parametrize(
    "lack",
    [
        "python -c 'import newly_merged'",
        "echo \"a.ts(1,9): error TS2307: Cannot find module 'b' or its corresponding type declarations.\"; exit 2",
    ],
)
def test_a_resolution_stays_for_a_hook_that_lacks_a_package(project, lack):
    ours = diverge(project, {"app.py": VERSIONS})
    script = hook(project, "pre-commit", lack)
    assert "Install it, then run `git merge --continue`" in run(project, *MERGE)["handoff"]
    assert (project.git("rev-parse", "HEAD"), project.read("app.py")) == (ours, VERSIONS[2])
    script.unlink()
    project.git("-c", "core.editor=true", "merge", "--continue")


def test_the_rest_of_a_shell_line_runs_after_a_merge(project):
    diverge(project, {"app.py": VERSIONS})
    assert run(project, "sh", "-c", "git merge theirs && touch built")["status"] == "REPAIRED"
    assert (project / "built").exists()


def test_a_command_that_an_old_conflict_turned_away_is_repeated(project):
    diverge(project, {"app.py": VERSIONS})
    project.git("switch", "-qc", "third", "main^")
    project.commit({"third": "3\n"})
    project.git("switch", "-q", "main")
    stop_at(project, *MERGE)

    assert run(project, "git", "merge", "third", "--no-edit")["status"] == "REPAIRED"
    assert project.git("branch", "--no-merged") == ""


def test_a_pull_from_a_subfolder(project):
    diverge(project, {"src/app.py": VERSIONS})
    result = project.json(
        "run", "--yes", "--", "git", "pull", "--no-rebase", project.root, "theirs", cwd="src"
    )
    assert (result["status"], project.read("src/app.py")) == ("REPAIRED", VERSIONS[2])


def test_the_commit_is_made_by_whom_the_command_named(project):
    diverge(project, {"app.py": VERSIONS})
    run(project, "sh", "-c", "GIT_AUTHOR_NAME=Ann git -c user.name='The Bot' merge theirs")
    assert project.git("log", "-1", "--merges", "--format=%an, %cn") == "Ann, The Bot"
