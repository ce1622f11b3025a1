"""What a line runs behind wrappers and shells: as tables, and beside the real programs."""

import os
import random
import shlex
import shutil
import subprocess

import pytest

from detour import contains_force_push
from detour.core.model import Finding
from detour.core.repeating import is_repeatable
from detour.core.shell import commands, shell_line

FAILED_TEST = [Finding("unknown", "pytest", "", test="t.py::a")]
# These are also run for real.
PREFIXES = [
    "env", "env -u test", "env -utest", "env --unset test A=1", "env -vC . --", "env --chdir=.",
    "env --default-signal", "nice", "nice -5", "nice -n 5", "nice -n5", "nice --adjustment 5",
    "nohup", "stdbuf -oL", "stdbuf -o L -e 0", "timeout 60", "timeout -s KILL 1m",
    "timeout -vk 5 --foreground 60.5", "timeout --signal=INT -- inf", "xargs", "xargs -n 1 -P 2",
    "xargs -0t", "xargs -E test", "xargs -e", "xargs -l", "xargs --max-lines", "xargs -L 1",
    "/usr/bin/time -p", "/usr/bin/time -f test", "/usr/bin/time -o /dev/null",
]  # fmt: skip
OTHER_PREFIXES = [
    "time -p", "! time -p A=1", "command -p", "exec -a test", "env - A=1", "sudo -E -u test",
    "sudo -nEg test --", "sudo --preserve-env=A --user test", "xargs -I test", "xargs -i",
    "uv run -n", "uv run -p 3.12 --no-group test", "uv run --with-requirements test -m",
    "uvx --from test", "poetry run -n", "pdm run -s", "pipx run --spec test", "conda run -n test",
    "pixi run -e test", "npx -y -p test", "npx -w test", "npm exec --package test --",
    "pnpm dlx -s", "yarn dlx -p test", "bunx --bun", "python -m", "python3.12 -X dev -W error -um",
]  # fmt: skip
SHELLS = [
    "sh -c", "sh -c --", "sh -ec", "sh -c -e -", "sh +e -c", "dash -o errexit -c", "bash -ce",
    "bash --norc -c", "bash -norc -c", "bash --noprofile --norc -eo pipefail -c",
    "bash -oc pipefail", "bash -c -o pipefail", "bash +o posix -O extglob -c", "bash +c",
    "bash --rcfile test -c", "bash -coO pipefail extglob", "zsh -fc", "zsh --emulate sh -c",
    "zsh -f -o pipefail -c --", "fish -N -c", "fish -Nc", "fish --no-config --command", "env -S",
    "env -vS", "env --split-string",
]  # fmt: skip
UNKNOWN = [
    "timeout --new test 5", "sudo -e", "nice --adj 5", "env -Z", "uv run --new", "npx --new=1",
    "pnpm exec -c", "python -Z -m",
]  # fmt: skip


@pytest.mark.parametrize("prefix", PREFIXES + OTHER_PREFIXES)
def test_a_wrappers_options_are_its_own(prefix):
    [command] = commands(f"{prefix} ./deploy test -p 1")
    assert command.argv == ("./deploy", "test", "-p", "1")
    assert not is_repeatable(f"{prefix} ./deploy test && pytest", FAILED_TEST)
    assert is_repeatable(f"{prefix} pytest -q", FAILED_TEST)


@pytest.mark.parametrize("shell", [*SHELLS, "npx -c", "fish -C true -c", "sudo -u me ksh -xc"])
def test_the_line_is_found_in_any_spelling_of_a_shell(shell):
    assert contains_force_push(f"{shell} 'git push -f'")
    assert contains_force_push([*shell.split(), "git push origin +main"])
    assert not contains_force_push(f"{shell} \"git commit -m 'never git push -f'\"")
    assert is_repeatable(f"{shell} 'pytest -q'", FAILED_TEST)
    assert not is_repeatable(f"{shell} './deploy test' && pytest", FAILED_TEST)


@pytest.mark.parametrize(
    ("argv", "line"),
    [
        (["bash", "-c", "a", "b"], "a"),
        (["bash", "--rcfile", "-c", "script"], None),
        (["bash", "script", "-c", "a"], None),
        (["bash", "--norc", "script"], None),
        (["bash", "-e", "-c"], None),
        (["python", "-c", "a"], None),
    ],
)
def test_only_a_shells_own_option_gives_it_a_line(argv, line):
    assert shell_line(argv) == line


@pytest.mark.parametrize("prefix", UNKNOWN)
def test_an_unknown_option_fails_closed(prefix):
    for rest in ("pytest", "git push", "echo && pytest", "sh -c pytest"):
        assert not is_repeatable(f"{prefix} {rest}", FAILED_TEST)
    assert contains_force_push(f"{prefix} echo 'git push -f'")
    assert not contains_force_push(f"{prefix} git push")


@pytest.mark.parametrize(
    ("line", "repeatable"),
    [
        ("bash --new -c pytest", False),
        ("bash --rcfile test ./deploy", False),
        ("bash -s test", False),
        ("bash -eo pipefail scripts/test.sh", True),
        ("python -X test deploy.py", False),
        ("python -W ignore run_tests.py", True),
        ("node -r ./test.js deploy.js", False),
        ("npm --prefix test run deploy", False),
        ("npm run -w test deploy", False),
        ("npm run -s test -- --watch=false", True),
        ("pnpm --filter web test", True),
        ("pnpm --filter web exec tsc --noEmit", True),
        ("pnpm -r exec ./deploy test", False),
        ("pnpm -C web exec -c 'tsc && ./deploy'", False),
        ("yarn workspace web test", True),
        ("yarn workspace test deploy", False),
        ("bun --filter web test", True),
        ("bun run --cwd test deploy", False),
        ("yarn --cwd test deploy", False),
        ("hatch -e test run deploy", False),
        ("make -C test", False),
        ("make -j 4 lint -C api test V=1", True),
        ("make test -k deploy", False),
        ("just test ship", False),
        ("task test -v db:wipe", False),
        ("invoke lint test release", False),
        ("turbo run test web#publish", False),
        ("mise run test ::: ship", False),
        ("./ci.sh ship", False),
        ("bash ci.sh ship", False),
        ("just lint test tests/a.py -k ship", True),
        ("task test -- ship", True),
        ("mise run test ship", True),
        ("bash ci.sh lint", True),
        ("./ci.sh", True),
        ("./ops/echo && pytest", False),
        ("scripts/test", True),
        ("cat <(./deploy); pytest", False),
        ("fish -c 'echo (./deploy); pytest'", False),
        ("fish -C ./deploy -c pytest", False),
        ("env -S '-u test' ./deploy && pytest", False),
        ("sh -c '\"$@\"' test ./deploy && pytest", False),
    ],
)
def test_an_options_value_is_not_the_script_or_the_target(line, repeatable):
    assert is_repeatable(line, FAILED_TEST) == repeatable


@pytest.mark.parametrize(
    ("line", "forces"),
    [
        ("bash --new x -c 'git push -f'", True),
        ("su me -c 'cd a; git push -f'", True),
        ("busybox sh -c 'git push --force'", True),
        ("find . -exec sh -c 'git push -f' ';'", True),
        ("git submodule foreach 'git push -f'", True),
        ("git -c 'alias.p=!git push -f' p", True),
        ("fish --command='git push -f'", True),
        ("env -S'git push' -f", True),
        (r"env -S 'git\_push\_-f'", True),
        ("bash -c $'git push -f'", True),
        ("sh -c 'git push \"$@\"' sh -f", True),
        ("echo 'git push -f' | sh", True),
        ("bash -s <<E\ngit push 2>&1 -f\nE", True),
        ("bash <<< 'git push -f'", True),
        ("git pu''sh \\\n -f", True),
        ("git -c alias.up='push -f' up", True),
        ("git push $'-f'", True),
        ('how="--force"; git push ${how} origin', True),
        ("/usr/lib/git-core/git-push -f", True),
        ("git.exe push -f", True),
        ("how=-f; rm $how x; git push origin $branch", False),
        ("make && git commit -m 'never git push -f'", False),
        ("grep 'git push --force' README.md | wc -l", False),
        ("cat > notes <<E\ngit push -f\nE", False),
        ("sh -c 'git push' 'git push -f'", False),
        ("su me -c 'git push; rm -f x'", False),
    ],
)
def test_quoted_text_counts_unless_it_is_known_to_be_only_text(line, forces):
    assert contains_force_push(line) is forces


def test_no_depth_of_shells_hides_anything():
    push, deploy = "git push -f", "./deploy; pytest"
    for _ in range(8):
        push, deploy = (shlex.join(["sh", "-c", line]) for line in (push, deploy))
        assert contains_force_push(push)
        assert not is_repeatable(deploy, FAILED_TEST)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_read_is_what_bash_runs(tmp_path, seed):
    for name in ("deploy", "pytest", "git"):
        (tmp_path / name).write_text(f"#!/bin/sh\nprintf '%s\\n' {name} \"$@\" > ran\n")
        (tmp_path / name).chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    def run(line):
        (tmp_path / "ran").write_text("")
        subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, input=b"", capture_output=True)
        return tuple((tmp_path / "ran").read_text().splitlines())

    # Other systems lack some of the programs, or GNU's options.
    shells = [each for each in SHELLS if shutil.which(each.split()[0]) and run(f"{each} git")]
    prefixes = [each for each in PREFIXES if run(f"{each} git")]
    rng = random.Random(seed)
    for _ in range(60):
        start = rng.choice(["deploy test", "pytest -p x", "git push", "git push -f"])
        line = shlex.join([*start.split(), *rng.sample(["a b", "-c", "--", "é;", "env"], 2)])
        for _ in range(rng.randint(1, 3)):
            in_shell = f"{rng.choice(shells)} {shlex.quote(line)}"
            line = rng.choice([in_shell, f"{rng.choice(prefixes)} {line}"])
        line = rng.choice(["", "time -p ", "A=1 ", "exec -a test ", "command "]) + line
        ran = run(line)
        assert [each.argv for each in commands(line)] == [ran], line
        assert contains_force_push(line) == ("-f" in ran), line
        assert is_repeatable(line, FAILED_TEST) == (ran[0] != "deploy"), line


@pytest.mark.parametrize("prefix", ["time -p", "env -u test", "nice --adj 1"])
def test_a_wrapped_deploy_is_not_repeated_after_a_fix(project, prefix):
    project.write({"ship": "#!/bin/sh\nprintf x >> shipped\n", "test_a.py": "print(os.sep)\n"})
    project.detour("run", "--", "chmod", "+x", "ship")
    project.detour("run", "--", "bash", "-c", f"{prefix} ./ship test && pytest -q")
    assert project.read("test_a.py").startswith("import os")
    assert project.read("shipped") == "x"
