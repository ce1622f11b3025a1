import json
import sys

import pytest

from detour.cli.main import COMMANDS
from support import DETOUR, needs
from support.terminal import Terminal


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_takes_lang(project, name):
    done = project.detour(name, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert "--lang" in done.stdout


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (("run",), 125, "detour init"),
        (("run", "--"), 125, "no command after"),
        (("run", "pytest", "tests"), 125, "detour run -- pytest tests"),
        (("run", "--yes", "pytest", "-k", "a b"), 125, "detour run -- pytest -k 'a b'"),
        (("run", "--frob", "--", "true"), 125, "--frob"),
        (("pytest", "-q"), 2, "detour run -- pytest"),
        (("run", "--step", "lint", "--", "true"), 125, "not both"),
        (("run", "--timeout", "soon", "--", "true"), 125, "not a time limit"),
        (("stats",), 2, "detour status"),
        (("status", "--frob"), 2, "--frob"),
        (("status", "--lang", "xx"), 2, "zh-HK"),
        (("undo", "nope"), 1, "no run `nope`"),
        (("fix",), 1, "no notice"),
        (("fix", "--from", "absent.log"), 1, "absent.log"),
    ],
)
def test_an_error_is_one_message_or_one_object(project, args, code, said):
    done = project.detour(*args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert said in done.stderr
    done = project.detour(args[0], "--json", *args[1:])
    assert (done.returncode, done.stderr) == (code, "")
    assert said in json.loads(done.stdout)["message"]
    assert json.loads(done.stdout)["error_type"].isupper()


def test_help_names_a_command_and_dashes_alone_point_to_run(project):
    assert project.detour("help", "run").stdout == project.detour("run", "--help").stdout
    assert "`detour run -- pytest -q`" in project.detour("--", "pytest", "-q").stderr


def test_the_overview_lists_every_command_in_a_group_in_either_language(project):
    english = project.detour("--help").stdout
    cantonese = project.detour("--lang", "zh-HK", "--help").stdout
    assert "Repair a failure:\n  run " in english and "修復失敗：\n  run " in cantonese
    assert all(f"\n  {name} " in text for name in COMMANDS for text in (english, cantonese))
    assert project.detour("help", "--lang=bilingual").stdout == f"{english}\n{cantonese}"


def test_options_after_the_dashes_are_the_commands(project):
    assert project.detour("run", "--", "echo", "--json", "--", "run").stdout == "--json -- run\n"


@pytest.mark.parametrize(
    ("args", "env", "english", "cantonese"),
    [
        ((), {}, True, False),
        (("--lang", "zh-HK"), {"DETOUR_LANG": "en"}, False, True),
        ((), {"DETOUR_LANG": "bilingual"}, True, True),
        ((), {"LANG": "zh_HK.UTF-8"}, False, True),
        ((), {"LANG": "de_DE.UTF-8"}, True, False),
    ],
)
def test_the_language_comes_from_the_flag_the_variable_or_the_locale(
    project, args, env, english, cantonese
):
    said = project.detour("run", *args, "--", "false", env=env).stderr
    assert ("No known fix" in said, "冇已知" in said) == (english, cantonese)


def test_a_command_that_passes_imports_nothing_heavy(project):
    done = project.call(sys.executable, "-X", "importtime", DETOUR, "run", "--", "true")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "detour.engine.steps" in imported
    assert not imported & {
        "argparse",
        "dataclasses",
        "pathlib",
        "psutil",
        "tomllib",
        "detour.diagnose",
    }


@pytest.mark.parametrize(
    ("words", "offered"),
    [("sta", "status"), ("run --dry", "--dry-run"), ("fix --allow lock", "lock-removal")],
)
def test_bash_completes(project, words, offered):
    script = f"""eval "$('{DETOUR}' completion bash)"; COMP_WORDS=(detour {words})
        COMP_CWORD={len(words.split())}; _detour; echo "${{COMPREPLY[*]}}" """
    assert project.call("bash", "-c", script).stdout == f"{offered}\n"


def test_fish_and_zsh_complete(project):
    fish = f"'{DETOUR}' completion fish | source; complete -C 'detour run --dry'"
    assert project.call(needs("fish"), "-c", fish).stdout.split() == ["--dry-run"]
    zsh = f'autoload -U compinit; compinit -u; eval "$("{DETOUR}" completion zsh)"'
    with Terminal([needs("zsh"), "-f"], project.root) as terminal:
        terminal.type(f"{zsh}; echo $((6 * 7))\n")
        terminal.expect("42")
        terminal.type("detour foren\t")
        terminal.expect("sics")
