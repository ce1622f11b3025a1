"""A next command holds only the failed line's own words, and does nothing twice."""

import random

import pytest

from detour.core.model import Failure
from detour.core.shell import contains_force_push
from detour.diagnose import diagnose
from detour.diagnose.headline import first_sentence
from detour.diagnose.remedies import remedy, respelt
from support.samples import FAILED

IN_THE_WAY = (
    "error: Your local changes to the following files would be overwritten by merge:\n\ta\n"
)
NO_UPSTREAM = (
    "fatal: The current branch b has no upstream branch.\n\n    git push --set-upstream {} b\n"
)
BROKEN = "fatal: bad object refs/{}\n"


@pytest.mark.parametrize(
    ("line", "output", "command"),
    [
        ("cd '~/my app' && git pull 2>&1 | tail", IN_THE_WAY, "cd ~/'my app' && detour run --yes -- git pull"),
        ("git commit -m x && git -C sub pull", IN_THE_WAY, "detour run --yes -- git -C sub pull"),
        ("git switch $BRANCH", IN_THE_WAY, None),
        ("cd $APP && git pull", IN_THE_WAY, None),
        ("git switch a && git pull", IN_THE_WAY, None),
        ("git push fork", NO_UPSTREAM.format("fork"), "git push --set-upstream fork HEAD"),
        ("git push", NO_UPSTREAM.format("PLANTED"), None),
        ("git push --force", NO_UPSTREAM.format("origin"), None),
        ("git fetch", BROKEN.format("heads/main"), None),
        ("git fetch", BROKEN.format("remotes/origin/../../heads/main"), None),
        ("git fetch", BROKEN.format("remotes/origin/$(id)"), None),
    ],
)  # fmt: skip
def test_the_command_for_a_git_failure(line, output, command):
    failure = Failure(output, line, 1)
    assert diagnose(failure).kind != "unknown"
    assert remedy(failure, diagnose(failure)).command == command


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("cd app && python a.py | tail", "cd app && python3 a.py | tail"),
        ("zsh -lc 'python a.py'", "python3 a.py"),
        ("git commit -m x && python a.py", None),
        ("python a.py && git commit -m x", "python3 a.py && git commit -m x"),
        ("python a.py | tail && git commit -m x", None),
        ("python a.py; ./send", None),
        ("echo 1 >> log; python a.py", None),
        ("sed -i s/a/aa/ f; python a.py", None),
        ("sed -Ei.bak s/a/aa/ f && python a.py", None),
        ("sed -n 1,5p f && python a.py", "sed -n 1,5p f && python3 a.py"),
        ("find . -exec ./send {} + && python a.py", None),
        ("gh api repos/a/b/issues -f title=x && python a.py", None),
        ("echo $(./send) && python a.py", None),
        ("python a.py 'in python or not'", None),
        ("python - <<E\nprint(1)\nE", None),
    ],
)
def test_a_line_is_given_again_only_if_nothing_happens_twice(line, command):
    assert respelt(line, "python", "python3").command == command


def test_no_output_makes_a_force_push_or_a_second_line():
    rng = random.Random(19)
    outputs = [IN_THE_WAY, NO_UPSTREAM.format("origin"), BROKEN.format("remotes/origin/a")]
    outputs += [each.failure.output for name, each in FAILED.items() if name[:3] in ("zsh", "she")]
    for _ in range(500):
        output = rng.choice(outputs)
        at = rng.randrange(len(output))
        output = output[:at] + rng.choice(["", "\n", "\x1b[2J", "`", " -f ", "\0"]) + output[at:]
        failure = Failure(output, rng.choice(["git push", "git fetch", "git pull", "echo 'a"]), 1)
        diagnosis = diagnose(failure)
        command = remedy(failure, diagnosis).command or ""
        assert command.isprintable() and not contains_force_push(command), output
        assert first_sentence(diagnosis.kind, diagnosis.findings).isprintable(), output
