"""What the functions decide before Detour starts. A program shows that it is watched by the mark
that Detour puts in its environment."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from detour.core.tools import TOOLS
from detour.shell import functions_file, watched, write_functions
from detour.shell.functions import functions
from support import needs, wait_until

REPORTS = 'if [ -n "$DETOUR_UNIT" ]; then echo watched; else echo bare; fi'
WATCHED = """
    pytest | pytest -v -k 'a or b' tests | pytest --pdb | mypy . | ruff check . | ruff format
    ruff --config x.toml check | python -m pytest -q | python3 -W error -u -m unittest
    python manage.py test | python -m pip install x | python -m coverage run -m pytest
    python -m build | coverage run -m pytest | uv sync | uv pip install x | uv run pytest
    uv run --with x --frozen python -m mypy | uv --directory a run -- ruff check | uvx ruff@1 check
    uv run .venv/bin/pytest | poetry run pytest | poetry install | npx -y tsc --noEmit
    npx eslint@9 . | npx vitest run | npm test | npm ci | npm run lint:css | npm -w a run build
    pnpm -r test | pnpm --filter a exec tsc | pnpm eslint . | yarn | yarn workspace a test
    pnpm vitest run | yarn run vitest --run | pnpm test run | npm t
    bun test | make | make -j4 test | make -j 4 -C a CC=x check | make clean all | just lint
    cargo +nightly clippy | cargo test -- --nocapture | go test ./... | go mod tidy | tox -e py
    git push | git -C x push | git -c a=b --no-pager commit -m log | git stash | git stash pop
    git worktree add x | pre-commit run -a | hatch run test | pip install -e .
    python manage.py makemigrations shop --check | django-admin test | uv run alembic -c a.ini check
    uv run manage.py test | uv run src/manage.py makemigrations | python manage.py migrate
    go run . | go -C a run main.go serve
"""
BARE = """
    git | git status | git log -1 push | git -C push diff | git stash list | git worktree list
    git push --help | git commit -h | git branch | python | python -c pass | python app.py pytest
    python -i -m pytest | python -m http.server | python manage.py runserver | python -m
    pytest --version | pytest -f | python -m pytest --help | ruff server | ruff check --watch
    ruff check -w | ruff rule F401 | tsc -w | npx tsc --watch | vitest | npx vitest watch
    jest --watchAll | npm test -- --watch | npm run test:watch | npm run dev | npm start | npm run
    npm ls | npm run build:dev | npx serve | pnpm dev | yarn start | yarn -v | bun index.ts
    pnpm vitest | pnpm test watch | just build run
    uv run python | uv run app.py pytest | uv run --with pytest python | uv pip list | pip list
    poetry shell | make run | make build serve | make -n | make -npq | just | just deploy
    cargo run | cargo watch | go env | go mod graph | pre-commit install | tox -l
    uv run '' | uv run '*' | npx 'a b' | git '$(x)' | ty server | hatch shell
    ruff format --diff | ruff check --no-fix | git push --dry-run | mypy --config-file=/dev/fd/63
    uv run manage.py shell | uv run manage.py | alembic upgrade head | alembic
"""


def cases(text):
    return [
        case.strip() for line in text.splitlines() for case in line.split(" | ") if case.strip()
    ]


def test_which_commands_go_through_the_loop(shell):
    lines = cases(WATCHED) + cases(BARE)
    done = shell("\n".join(f"__detour_watches {line}; echo {shell.status}" for line in lines))
    assert dict(zip(lines, done.stdout.split(), strict=True)) == (
        dict.fromkeys(cases(WATCHED), "0") | dict.fromkeys(cases(BARE), "1")
    )
    assert done.stderr == ""


def test_every_rule_leads_somewhere_and_every_checker_has_one():
    table = watched.rules()
    targets = {to for rule in table.values() for to in (*rule.words.values(), rule.otherwise)}
    assert targets - {watched.BARE, watched.VALUE, watched.STAY, watched.PROGRAM} <= table.keys()
    assert {n for n, tool in TOOLS.items() if tool.role in ("lint", "tests")} <= table.keys()


def test_a_read_runs_bare_and_a_write_is_watched(shell):
    shell.program("git", REPORTS)
    assert shell("git status; git -C . push").stdout == "bare\nwatched\n"


def test_a_passing_command_is_invisible(shell, project):
    shell.program("mypy", 'cat; printf "[%s]" "$@" "$GIVEN"; echo aside >&2; echo third >&3')
    line = "printf 'in\\0put' | GIVEN='a b' mypy '' 'é *' -- 2>err 3>three; echo $status"
    line = line.replace("$status", shell.status) + '; echo "<$(mypy </dev/null 2>&1 3>three)>"'
    done = shell(line)
    assert (done.stdout, done.stderr) == ("in\0put[][é *][--][a b]0\n<[]aside>\n", "")
    assert (project.read("err"), project.read("three")) == ("aside\n", "third\n")


def test_the_command_gets_the_descriptors_and_signals_of_a_bare_one(shell):
    shell.program("mypy", "ls /dev/fd/; exec grep -s '^Sig[IB]' /proc/self/status")
    # The signals from 32 on are left out: the first two of them are the C library's own.
    found, bare = (shell(f"{x}mypy; true").stdout.splitlines() for x in ("", "command "))
    assert [line[-7:] for line in found] == [line[-7:] for line in bare]


def test_the_command_gets_the_environment_of_a_bare_one(shell):
    shell.program("git", "env")
    given = {"name": "mine", "rule": "mine", "EDITOR": "vi"}
    found, bare = (shell(f"{x}git commit; true", env=given).stdout for x in ("", "command "))
    differing = set(found.splitlines()) ^ set(bare.splitlines())
    assert {line.partition("=")[0] for line in differing} - {"_"} == {"DETOUR_UNIT"}


def test_a_trace_is_not_flooded_and_goes_on(bourne):
    bourne.program("mypy", "exit 3")
    done = bourne("mypy; cd ..; echo last", before="set -x")
    assert len(done.stderr.splitlines()) < 15
    assert done.stderr.endswith("echo last\n")


def test_a_failed_cd_is_not_blamed_on_detour(bash):
    done = bash("cd nowhere; echo $?")
    assert (done.stdout, done.stderr) == ("1\n", "bash: cd: nowhere: No such file or directory\n")


@pytest.mark.parametrize("ending", ["exit 1", "exit 127", "kill -TERM $$"])
def test_a_failure_runs_once_and_keeps_its_status(shell, ending):
    shell.program("mypy", f"echo ran; {ending}")
    done, bare = (shell(f"{prefix}mypy; echo {shell.status}") for prefix in ("", "command "))
    assert done.stdout == bare.stdout
    assert "detour:" not in done.stderr


def test_strict_shells_are_safe(bourne):
    bourne.program("mypy", 'echo "ran $#"; exit $#')
    odd = "alias -g -- --help=x -h=y; setopt ksh_arrays" if bourne.name == "zsh" else "set -f"
    done = bourne(
        "cd .; mypy; git status -s; mypy x || echo went on; (mypy) | cat; mypy x y; echo never",
        before=f"set -eu -o pipefail; IFS=,; {odd}",
    )
    assert (done.stdout, done.stderr) == ("ran 0\nran 1\nwent on\nran 0\nran 2\n", "")
    assert done.returncode == 2


def test_the_users_own_aliases_and_functions_win(shell, project):
    for name in ("mypy", "black", "isort"):
        shell.program(name, f'echo "$@"; {REPORTS}')
    own = "function {0}; echo my {0}; end" if shell.name == "fish" else "{0}() {{ echo my {0}; }}"
    before = f"{own.format('mypy')}\nalias isort='isort -q'"
    before += "\nshopt -s expand_aliases" * (shell.name == "bash")
    (project / "web/node_modules/.bin").mkdir(parents=True)
    done = shell(f"{own.format('black')}\ncd web; mypy; black; eval isort", before=before)
    assert (done.stdout.split("\n")[:3], done.stderr) == (["my mypy", "my black", "-q"], "")


def test_zsh_still_says_where_a_program_is(shell_named):
    zsh = shell_named("zsh")
    path = zsh.program("mypy", REPORTS)
    assert zsh("which mypy; mypy").stdout == f"{path}\nwatched\n"


class TestTheProjectsOwnTools:
    @pytest.fixture(autouse=True)
    def few_programs(self, shell_named, monkeypatch, tmp_path):
        for name in ("git", "bash", "zsh", "fish", "mkdir", "cp"):
            if found := shutil.which(name):
                (tmp_path / "programs" / name).symlink_to(found)
        monkeypatch.setenv("PATH", str(tmp_path / "programs"))

    def test_are_found_from_a_subfolder_and_forgotten_outside(self, shell, project):
        shell.program("mypy", REPORTS, project / ".venv/bin")
        shell.program("eslint", REPORTS, project / "web app/node_modules/.bin")
        (project / "web app/src").mkdir()
        there = "type eslint >/dev/null 2>&1 && echo there; command -v tox"
        line = f"{there}; cd 'web app/src'; eslint .; eslint --version; mypy; cd ../..; {there}"
        assert shell(line).stdout == "watched\nbare\nwatched\n"

    def test_are_found_above_an_empty_git_folder_but_not_above_a_repository(self, shell, project):
        shell.program("mypy", REPORTS, project / ".venv/bin")
        (project / "left/.git").mkdir(parents=True)
        project.write({"own/.git/HEAD": "ref: refs/heads/a\n", "linked/.git": "gitdir: ../a\n"})
        assert shell("cd left; mypy; cd ../own; mypy; cd ../linked; mypy").stdout == "watched\n"

    def test_never_replace_a_program_on_path(self, shell, project):
        shell.program("mypy", "echo on path")
        shell.program("mypy", "echo in project", project / ".venv/bin")
        assert shell("mypy").stdout == "on path\n"

    @pytest.mark.parametrize("folder", [".venv", "elsewhere"])
    def test_are_not_run_if_they_came_with_the_clone(self, shell, project, folder):
        shell.program("mypy", "echo ran", project / folder / "bin")
        if folder != ".venv":
            (project / ".venv").symlink_to(folder)
        bare = {"HEAD": "ref: refs/heads/a\n", "objects/a": "", "refs/a": ""}  # as git sees it
        project.write({f"{folder}/bin/{name}": text for name, text in bare.items()})
        project.commit()
        done = shell(f"mypy --version; mypy; echo {shell.status}")
        assert done.stdout == "127\n"
        assert "detour: " not in done.stderr

    def test_are_found_after_an_install_or_an_activation(self, shell, project):
        shell.program("uv", "mkdir -p .venv/bin; cp other/mypy .venv/bin")
        shell.program("mypy", REPORTS, project / "other")
        shell.program("black", REPORTS, project / "env")
        folder = shlex.quote(str(project / "env"))
        fish, others = f"set -p PATH {folder}", f"PATH={folder}:$PATH; hash -r"
        activate = fish if shell.name == "fish" else others
        assert shell(f"uv sync; mypy; {activate}; black").stdout == "watched\nwatched\n"


@pytest.mark.parametrize("damage", ["off", "removed", "dead", "unimportable", "breaks early"])
def test_without_a_working_detour_the_bare_command_runs_once(shell, damage, tmp_path, monkeypatch):
    python = tmp_path / "it's gone" / "python"
    if damage == "dead":
        shell.program("python", "exit 127", python.parent)
    elif damage == "unimportable":
        shell.program("python", f'exec "{sys.executable}" "$1" "$2" "$3" /nowhere', python.parent)
    if damage in ("removed", "dead", "unimportable"):
        monkeypatch.setattr(sys, "executable", str(python))
        write_functions()
    shell.program("mypy", f"{REPORTS}; exit 3")
    # Detour cannot work in a folder that has been removed.
    line = "mkdir x; cd x; rmdir ../x; mypy" if damage == "breaks early" else "mypy"
    done = shell(line, env={"DETOUR_OFF": "1" if damage == "off" else "0"})
    assert (done.stdout, done.returncode) == ("bare\n", 3)
    assert done.stderr == "" or (damage == "breaks early" and "Traceback" not in done.stderr)


def test_a_shell_that_may_open_few_files_still_runs_the_command(bash):
    bash.program("mypy", "echo ran; exit 3")
    done = bash("ulimit -n 100; mypy")
    assert (done.stdout, done.returncode) == ("ran\n", 3)


def test_if_detour_breaks_afterwards_the_output_and_status_stand(bash, tmp_path, monkeypatch):
    code = "import sys; sys.modules['detour.engine.repair'] = None; "
    script = f'shift 2; code=$1; shift; exec "{sys.executable}" -c "{code}$code" "$@"'
    monkeypatch.setattr(sys, "executable", str(bash.program("python", script, tmp_path / "half")))
    write_functions()
    bash.program("mypy", "echo ran; exit 3")
    done = bash("mypy")
    assert (done.stdout, done.returncode) == ("ran\n", 3)
    assert "Detour itself failed" in done.stderr


def test_scripts_and_makefiles_never_get_the_functions(bourne, project):
    bourne.program("mypy", REPORTS)
    name, file = bourne.name, functions_file(bourne.name)
    makefile = f"SHELL={needs(name)}\nthing:\n\t@mypy; true\n"
    script = f"mypy\n{name} -c 'mypy; true'\n"
    project.write({"Makefile": makefile.encode(), "script": script, "one": "mypy\n"})
    (Path.home() / ".zshenv").write_text(f". '{file}'\n")
    line = f"set -a; cd .; mypy; {name} script; {name} <one; . ./one; {needs('make')} thing; true"
    for env in ({"BASH_ENV": str(file)}, {"BASH_ENV": str(file), "DETOUR_SHELL": "99999999"}):
        done = project.call(name, "-c", line, env=env)
        assert (done.stdout.split(), done.stderr) == (["watched", *["bare"] * 5], "")
    assert project.call(name, "one", env=env).stdout == "bare\n"


def test_exporting_everything_does_not_export_the_functions(bash):
    bash.program("mypy", REPORTS)
    done = bash("mypy; bash -c 'mypy; declare -F'", before="set -a")
    assert done.stdout == "watched\nbare\n"


def test_a_script_may_ask_for_the_functions(shell, project):
    shell.program("mypy", REPORTS)
    load = "detour shell fish | source" if shell.name == "fish" else 'eval "$(detour shell {})"'
    project.write({"script": f"{load.format(shell.name)}\nmypy\n", "empty": ""})
    assert project.call(*shell.argv, "script", env={"BASH_ENV": "empty"}).stdout == "watched\n"


def test_functions_copied_without_variables_still_work(bash, project):
    bash.program("mypy", REPORTS)
    copied = bash("declare -f").stdout
    assert project.call("bash", "-uc", f"{copied}\ncd .; mypy").stdout == "watched\n"


@pytest.mark.parametrize("words", ["dev", "test"])
def test_killing_a_background_job_ends_its_program(bourne, project, words):
    bourne.program("npm", "echo $$ > started; mv started pid; exec sleep 60")
    wait = "until [ -e pid ]; do sleep 0.02; done"
    done = bourne(f"npm run {words} >/dev/null 2>&1 & {wait}; kill $!; wait $!; echo $?")
    assert done.stdout == "143\n"
    pid = int(project.read("pid"))
    wait_until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", 10)


@pytest.mark.parametrize(
    "unfit",
    [
        r"\$\{(?:@|\*|\w+\[[@*]\]):[^-+]",  # a slice, which it joins if IFS has no space
        r"\$\{\w+(?:\[[^]]*\])?(?:\^|,|@[A-Za-z])|\[-\d+\]",
        r"\b(?:declare|local|typeset) +-\w*[Agnlu]|\b(?:mapfile|readarray|coproc|wait -n)\b",
        r"\|&|&>>|;;?&|\{\w+\}[<>]|\[ -v |read [^\n]*-\w*[Ni] |BASHPID|EPOCH|lastpipe|globstar",
    ],
)
def test_nothing_is_used_that_bash_3_lacks(unfit):
    """No registry has that bash. To try a real one, put it first on PATH and run this folder."""
    for_bash = re.sub(r"(?s)then eval '.*?'\nelse", "", functions("bash"))
    assert "__detour_start" in for_bash
    assert re.findall(unfit, for_bash) == []


def test_bash_3s_two_faults_are_allowed_for(bash):
    """It prints a trap to a closed output with no error, and `command` is not spared by `if`."""
    old = """
        BASH_VERSION=3.2.57
        trap() { builtin trap "$@" || [ "$1" = -p ]; }
        command() { builtin command "$@" || { set -- $?; [[ $- != *e* ]] || exit; return $1; }; }
    """
    bash.program("mypy", "exit 3")
    line = "(trap 'echo tidied' EXIT; DETOUR_OFF=1 mypy || echo $?); [[ $- = *e* ]] && echo strict"
    assert bash(f"{old}\nset -e; {line}").stdout == "3\ntidied\nstrict\n"


def test_a_subshell_keeps_its_own_exit_trap(bourne):
    assert bourne("(trap 'echo tidied' EXIT; git status -s; true)").stdout == "tidied\n"


def test_the_file_follows_the_config_and_otherwise_starts_no_process(shell):
    shell.program("bazel", REPORTS)
    shell.program("mypy", REPORTS)
    config, file = shell.configure(""), functions_file(shell.name)
    config.write_text('watch = ["bazel"]\nunwatch = ["mypy"]\n')
    os.utime(config, (later := file.stat().st_mtime + 100, later))
    assert shell("bazel build; mypy").stdout == "watched\nbare\n"
    if os.path.exists("/proc/self/stat"):  # its 11th field counts what children have done
        show = f"read line </proc/{'$fish_pid' if shell.name == 'fish' else '$$'}/stat; echo $line"
        before, after = (row.split()[10] for row in shell(show, before=show).stdout.splitlines())
        assert before == after
    config.unlink()
    assert shell("bazel build; mypy").stdout == "bare\nwatched\n"


def test_an_upgrade_rewrites_the_file(shell):
    file = functions_file(shell.name)
    current = file.read_text()
    file.write_text(f"{current}# of an older Detour\n")
    os.utime(file, (0, 0))
    assert (shell("true").stderr, file.read_text()) == ("", current)


def test_the_text_is_fit_for_bash_3():
    text = subprocess.check_output([sys.executable, "-m", "detour", "shell", "bash"], text=True)
    ours = text.partition("; then eval '")[0] + text.partition("(hash)'")[2]
    for newer in ("declare -A", "local -n", "local -", "mapfile", ";&", "&>>", ",,}", "BASHPID"):
        assert newer not in ours
