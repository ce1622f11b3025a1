import os
import random
from pathlib import Path

import pytest

from detour.core.errors import DetourError, FileChangedError
from detour.shell import functions_file, health, in_effect, setup, what_changes


@pytest.fixture
def login(shell, monkeypatch):
    monkeypatch.setenv("SHELL", shell.argv[0])
    (Path.home() / ".local/share/fish/generated_completions").mkdir(parents=True)
    functions_file(shell.name).unlink()
    return shell


def problems():
    return [problem and problem.key for _, _, problem in health.installations()]


def test_taking_the_line_out_gives_back_the_very_bytes():
    chance, parts = random.Random(16), [b"\n", b"\r\n", b"a=1", b"\xff", b" ", b"\xef\xbb\xbf"]
    for text in [None, *(b"".join(chance.choices(parts, k=n % 6)) for n in range(400))]:
        added = setup.with_line(text, b"load")
        assert setup.with_line(added, b"load") == added
        assert setup.without_line(setup.with_line(added, b"load elsewhere")) == text
        later = setup.without_line(added + b"b=2\n")
        assert later.splitlines()[-1] == b"b=2"
        assert later.startswith(text or b"")


def test_it_is_set_up_proved_and_taken_out(login):
    path, plan = setup.start_up_file(login.name), setup.plan_install()
    assert (plan.diff.count("\n+"), path.exists(), problems()) == (2, False, [])
    plan.carry_out()
    assert (problems(), setup.plan_install().files) == ([None], ())
    assert in_effect([login.argv[0], "-c"], os.environ).key == "shell.not_loaded"
    assert in_effect([login.argv[0], "-ic"], os.environ | {"DETOUR_OFF": "1"}).key == (
        "shell.switched_off"
    )
    functions_file(login.name).unlink()
    assert problems() == ["shell.not_loaded"]
    setup.plan_uninstall().carry_out()
    assert not path.exists()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (b"case $- in *i*) ;; *) return ;; esac\nkept=1", None),
        (b"# one\r\n# two\r\n", None),
        (b"return\n", "shell.not_loaded"),
    ],
)
def test_a_linked_dotfile_stays_as_it_was(bash, monkeypatch, tmp_path, text, problem):
    monkeypatch.setenv("SHELL", "/bin/bash")
    real, link = tmp_path / "my bashrc", Path.home() / ".bashrc"
    real.write_bytes(text)
    real.chmod(0o640)
    link.symlink_to(real)
    setup.plan_install().carry_out()
    assert problems() == [problem]
    setup.plan_uninstall().carry_out()
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        text,
        0o640,
    )


def test_zsh_is_asked_for_its_folder(shell_named, monkeypatch):
    monkeypatch.setenv("SHELL", shell_named("zsh").argv[0])
    (Path.home() / ".zshenv").write_text("echo hello\nZDOTDIR=~/zsh\\ é\n")
    (Path.home() / "zsh é").mkdir()
    setup.plan_install().carry_out()
    assert health.installations() == [("zsh", Path.home() / "zsh é/.zshrc", None)]


def test_functions_that_cannot_start_detour_are_found_out(bash):
    file = functions_file("bash")
    file.write_text(file.read_text().replace("detour.cli.watched", "detour.gone"))
    assert in_effect(["bash", "-c", bash.load], os.environ).key == "shell.broken"


def test_a_file_that_changed_after_the_diff_is_left(monkeypatch):
    monkeypatch.setenv("SHELL", "bash")
    plan = setup.plan_install()
    (Path.home() / ".bashrc").write_text("mine\n")
    with pytest.raises(FileChangedError):
        plan.carry_out()
    assert (Path.home() / ".bashrc").read_text() == "mine\n"


def test_a_read_only_file_is_left(monkeypatch):
    monkeypatch.setenv("SHELL", "bash")
    (path := Path.home() / ".bashrc").touch(0o444)
    with pytest.raises(DetourError, match=r"\.bashrc is read-only"):
        setup.plan_install().carry_out()
    assert (path.read_text(), functions_file("bash").exists()) == ("", False)


def test_another_shell_is_refused(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    with pytest.raises(DetourError, match="SHELL is `tcsh`"):
        setup.plan_install()


def test_what_changes_follows_the_config(bash):
    assert "lint-fix" in what_changes()
    assert "dep-fix" not in what_changes()
    bash.configure('yes = true\nallow = ["dep-fix", "lock-removal"]')
    assert "dep-fix" in what_changes()
    assert "yes = true" in what_changes()
    assert "lock-removal" not in what_changes()


def test_the_doctor_starts_the_shell(bash, project, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    setup.plan_install().carry_out()
    assert "bash: the functions are in effect" in project.detour("doctor").stdout
    start_up = Path.home() / ".bashrc"
    start_up.write_text(f"return\n{start_up.read_text()}")
    assert [each["code"] for each in project.json("doctor")["issues"]] == ["shell_not_in_effect"]
