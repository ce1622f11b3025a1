import random

import pytest

from detour.core.model import Failure, Step
from detour.fix.git.failed_git import failed_git, with_config
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree

pytestmark = pytest.mark.quick


def situation_of(project, line):
    step = Step("step", ("sh", "-c", line))
    return Situation(Worktree(project.root), project.root, step, Failure("", line), ())


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("git push", "git push"),
        ("git commit -m x; git push 2>&1 | tail -3", "git push 2>&1 | tail -3"),
        ("git commit -m x && git push && deploy", "git push && deploy"),
        ("cd 'a b' && export A=1 && make && git push", "cd 'a b' && export A=1 && git push"),
        ("git commit -m \"$(cat <<'E'\na; git push\nE\n)\" && git push", "git push"),
        ("git push; git switch main", None),
        ("git push a && git push b", None),
        ("B=$(pick) && git push origin $B", None),
        ("B=main; git push origin $B", None),
        ("source env.sh && git push", None),
        ("cd $DIR && git push", None),
        ("(cd a && make) && git push", None),
        ("if make; then git push; fi", None),
        ("sh -c 'make && git push'", None),
    ],
)
def test_where_a_line_goes_on(project, line, rest):
    retry = failed_git(situation_of(project, line), "push").retry
    assert (retry and retry.command) == rest


def test_a_retry_never_holds_an_earlier_commit(project):
    chance = random.Random(3)
    before = ["make", "cd a", "echo 'x && git push'", "git add .", "true # ; git push\ntrue"]
    for _ in range(60):
        parts = [*chance.sample(before, 2), "git commit -m 'y; git push'"]
        chance.shuffle(parts)
        line = "".join(part + chance.choice([" && ", "; ", "\n"]) for part in parts) + "git push"
        retry = failed_git(situation_of(project, line), "push").retry
        assert retry.command == ("cd a && git push" if "cd a" in parts else "git push")


def test_no_line_breaks_the_search(project):
    chance = random.Random(5)
    words = "git,git push,git add .,git commit,A=1,cd,a,-C,-c,(,),{,},if,then,fi,!,>,',$(,env,#"
    words = [*words.split(","), "&&", "&&", ";", "|", "||", "&", "\n"]
    for _ in range(150):
        line = " ".join(chance.choices(words, k=chance.randint(0, 6))) + " && git push && done"
        failed = failed_git(situation_of(project, line), "push")
        assert failed.retry is None or "git push" in failed.retry.command


def test_a_command_that_names_another_git_directory_is_left_alone(project):
    assert failed_git(situation_of(project, "git --git-dir=../b push"), "push").root is None


def test_config_is_added_after_what_the_environment_already_has(project, monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "a.b", "VALUE_0": "first"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    situation = situation_of(project, "cd . && git config --get-all a.b")
    step = with_config(situation, situation.step, ("-c", "a.b=", "-c", "a.b=x=y"))
    assert project.call(*step.argv, env=step.env).stdout == "first\n\nx=y\n"
