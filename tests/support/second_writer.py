"""Rounds in which someone else saves, stages and stashes while Detour fixes, rolls back and undoes.

A round's seed picks a detour, whether its fix is kept, and whether and when Detour is killed.
Every save is a line of its own, which must afterwards be in its file, in a stash that the writer
made, or in a place that Detour named.

Git and other programs rewrite files without looking twice, with or without Detour. So while one of
those is at work (a checkout, merge or rebase, or a project's own fix), only an untracked file is
saved. Nothing holds the writer back while Detour itself writes.
"""

import contextlib
import fcntl
import os
import random
import re
import signal
import subprocess
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from support import DETOUR, Project, needs
from support.conflicts import VERSIONS, diverge
from support.drift import do, pyproject
from support.remotes import Team, hook
from support.runs import trusted
from support.toolchains import crate, module, use_go, use_rust
from support.wheels import Index, activate, make_venv

PADDING = "".join(f"# padding {number}\n" for number in range(8))
BYSTANDER = "diary.txt"
_REWRITES = "checkout|switch|merge|pull|rebase|cherry-pick"


class Scene(NamedTuple):
    project: Project
    arguments: tuple[str, ...]  # Detour's
    files: tuple[str, ...]  # those that the fix writes
    stdin: str = ""
    env: dict | None = None
    comment: str = ""  # what starts one in these files, unless `#` does


def _run(line, *options):
    return ("run", "--yes", *options, "--", "sh", "-c", line)


def _alone(folder, files):
    project = Project.create(folder / "ours")
    project.commit({name: text + PADDING for name, text in files.items()})
    return project


def _check(command, fails):
    """With `fails`, the fault is reported even after the fix, which is then rolled back."""
    again = "[ -e ../said ] && cat ../said && exit 1" if fails else ""
    return f"{again}\n{command} >../said 2>&1 || {{ cat ../said; exit 1; }}"


def _code_fix(folder, files, command, fails, written=None):
    project = _alone(folder, files | {".gitignore": ".*_cache\n__pycache__\n.venv\n"})
    hook(project, "verify", _check(command, fails), folder="..")
    return Scene(project, _run("../verify", "--allow", "repeat"), tuple(written or files))


def import_fix(folder, fails):
    return _code_fix(folder, {"app.py": "print(os.sep)\n"}, "python app.py", fails)


def lint_fix(folder, fails):
    files = {f"m{n}.py": "import os\n" for n in range(4)}
    return _code_fix(folder, files, "ruff check --select F401 --output-format concise", fails)


def format_fix(folder, fails):
    files = {f"m{n}.py": "x  =  1\n" for n in range(10)}
    return _code_fix(folder, files, "black --check .", fails)


def type_fix(folder, fails):
    files = {"app.py": "def greet(name: str):\n    print(name)\n\n\n"}
    return _code_fix(folder, files, "mypy --disallow-untyped-defs --cache-dir ../c app.py", fails)


def fixture_fix(folder, fails):
    holder = "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n\n\n"
    test = "def test_one(one):\n    assert one\n\n\n"
    files = {"test_a.py": holder + test, "test_b.py": test, "conftest.py": ""}
    return _code_fix(folder, files, "pytest -q", fails)


def dep_fix(folder, fails):
    scene = _code_fix(
        folder, {"app.py": "import yaml\n", "requirements.txt": ""}, "python app.py", fails
    )
    with pytest.MonkeyPatch.context() as settings:
        Index(folder / "index", settings).add("PyYAML", "6.0", {"yaml/__init__.py": ""})
        activate(make_venv(scene.project / ".venv"), settings)
        return scene._replace(env=dict(os.environ))


def _braced_fix(folder, files, command, fails, settings, use=None):
    """In a language whose comments start with `//`."""
    project = Project.create(folder / "ours").write(settings)
    project.commit({name: text + PADDING.replace("#", "//") for name, text in files.items()})
    hook(project, "verify", _check(command, fails), folder="..")
    with pytest.MonkeyPatch.context() as settings:
        if use:
            use(settings)
        env = dict(os.environ)
    return Scene(project, _run("../verify", "--allow", "repeat"), tuple(files), "", env, "// ")


def go_import_fix(folder, fails):
    files = {f"f{n}.go": f"package shop\n\nvar A{n} = bits.Len(1)\n\n" for n in range(3)}
    return _braced_fix(folder, files, "go build ./...", fails, {"go.mod": module()}, use_go)


def rust_import_fix(folder, fails):
    files = {"src/lib.rs": "pub fn f(_: Rc<u8>) {}\n"}
    settings = {"Cargo.toml": crate(), ".gitignore": "target\nCargo.lock\n"}
    return _braced_fix(folder, files, "cargo check", fails, settings, use_rust)


def biome_lint_fix(folder, fails):
    files = {f"m{n}.js": "let a = 1;\nalert(a);\n" for n in range(4)}
    command = f"'{needs('biome')}' lint --error-on-warnings"
    return _braced_fix(folder, files, command, fails, {"biome.json": "{}\n"})


def relock(folder, fails):
    project = _alone(folder, {"pyproject.toml": pyproject()})
    with pytest.MonkeyPatch.context() as settings:
        Index(folder / "index", settings).add("six")
        do(project, "uv", "lock")
        project.commit({"pyproject.toml": pyproject("six") + PADDING})
        hook(project, "verify", _check("uv lock --check", fails), folder="..")
        arguments = _run("../verify", "--allow", "repeat")
        return Scene(project, arguments, ("pyproject.toml", "uv.lock"), env=dict(os.environ))


def _own_fix(folder, fails, changes):
    project = _alone(folder, {"gen.txt": "stale\n"})
    fix = "sed -i s/stale/fresh/ gen.txt; sleep 0.1"
    config = f'[detours.own]\nmatch = "stale"\nfix = "../rewrites sh -c \'{fix}\'"\n{changes}'
    trusted(project, config + 'verify = "false"\n' * fails)
    return Scene(project, _run("! grep stale gen.txt"), ("gen.txt",))


def declared_fix(folder, fails):
    return _own_fix(folder, fails, 'changes = ["gen.txt"]\n')


def undeclared_fix(folder, fails):
    return _own_fix(folder, fails, "")


def patch(folder, _fails):
    project = _alone(folder, {f"f{n}.txt": "old\n" for n in range(6)})
    edit = "".join(f"--- a/f{n}.txt\n+++ b/f{n}.txt\n@@ -1 +1 @@\n-old\n+new\n" for n in range(6))
    return Scene(project, ("patch",), tuple(f"f{n}.txt" for n in range(6)), edit)


def restage(folder, fails):
    project = _alone(folder, {"a.py": ""})
    hook(project, "pre-commit", _check("ruff check --select F401 --no-cache a.py", fails))
    project.write({"a.py": "import os\n" + PADDING}).git("add", "a.py")
    return Scene(project, _run("git commit -qm Work"), ("a.py",))


def _behind(folder):
    team, names = Team(folder), [f"f{n}.txt" for n in range(5)]
    team.they_push(dict.fromkeys(names, "old\n" + PADDING * 2))
    team.ours.git("pull", "-q")
    team.they_push(dict.fromkeys(names, "theirs\n" + PADDING * 2))
    team.ours.commit({"ours.txt": "ours\n"})
    return team.ours, tuple(names)


def upstream_sync(folder, fails):
    project, names = _behind(folder)
    line = "git push" if fails else "git pull --ff-only"
    hook(project, "pre-push", "echo ' ! [rejected] main -> main (non-fast-forward)'; exit 1")
    return Scene(project, _run(line, "--allow", "upstream-sync"), names)


def sync(folder, _fails):
    project, names = _behind(folder)
    return Scene(project, ("sync",), names)


def stash_and_retry(folder, fails):
    project, names = _behind(folder)
    line = "git pull --rebase" if fails else "git fetch -q && git switch --detach origin/main"
    project.write({names[0]: "old\n" + PADDING + "# uncommitted\n" + PADDING})
    return Scene(project, _run(line), names)


def lock_removal(folder, _fails):
    project = _alone(folder, {"a.txt": ""})
    project.write({".git/refs/heads/topic.lock": ""})
    return Scene(project, _run("git branch topic", "--allow", "lock-removal"), ("a.txt",))


def rescue_branch(folder, _fails):
    project = Team(folder).ours
    project.git("switch", "-q", "--detach")
    return Scene(project, _run("git push"), ("notes.txt",))


def set_upstream(folder, _fails):
    project = Team(folder).ours
    project.git("switch", "-qc", "topic")
    return Scene(project, _run("git push"), ("notes.txt",))


def prune_remote(folder, _fails):
    team = Team(folder)
    team.ours.git("update-ref", "refs/remotes/origin/fix", "HEAD")
    team.theirs.git("push", "-q", "origin", "HEAD:refs/heads/fix/one")
    return Scene(team.ours, _run("git fetch", "--allow", "prune-remote"), ("notes.txt",))


def _conflict(folder, fails, line):
    project = Project.create(folder / "ours")
    base, lower, higher = (text + PADDING for text in VERSIONS)
    diverge(project, dict.fromkeys(("a.py", "b.py"), (base, higher, lower)))
    options = ("--merge-check", f"sleep 0.1; exit {int(fails)}")
    return Scene(project, _run(line, *options), ("a.py", "b.py"))


def merge_conflict(folder, fails):
    return _conflict(folder, fails, "git merge --no-edit theirs")


def rebase_conflict(folder, fails):
    return _conflict(folder, fails, "git rebase theirs")


SCENES = (import_fix, lint_fix, format_fix, type_fix, fixture_fix, declared_fix, undeclared_fix)
SCENES += (patch, restage, upstream_sync, sync, stash_and_retry, merge_conflict, rebase_conflict)
SCENES += (dep_fix, lock_removal, rescue_branch, set_upstream, prune_remote)
SCENES += (go_import_fix, rust_import_fix, biome_lint_fix, relock)


class Writer(threading.Thread):
    def __init__(self, scene, linked, turn, chance):
        super().__init__()
        self.scene, self.linked, self.turn, self.chance = scene, linked, turn, chance
        self.saves, self.stop, self.error = [], threading.Event(), None
        # From a save now and then, which lets fixes through, to a storm of them.
        self.pause, self.aim = chance.choice((0.01, 0.05, 0.2)), chance.choice((0.1, 0.3, 0.8))

    def run(self):
        try:
            while not self.stop.wait(self.chance.expovariate(1 / self.pause)):
                self.act()
        except Exception as error:
            self.error = error

    def act(self):
        roll, here = self.chance.random(), self.chance.random() < 0.85
        project = self.scene.project if here else self.linked
        with open(self.turn) as turn:
            try:
                fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.save(project / "untracked.txt")
                return
            name = self.chance.choice(self.scene.files) if roll < self.aim else BYSTANDER
            action = self.chance.random()
            if action < 0.85:
                self.save(project / name)
            elif action < 0.94:
                project.call("git", "add", "--", name)
            elif action < 0.98 or here:
                project.call("git", "stash", "push", "-q")
            elif "On linked" in project.call("git", "stash", "list", "-1").stdout:
                project.call("git", "stash", "apply", "-q")

    def save(self, path):
        """Appending in place, or as editors do: the whole file, renamed over the old one."""
        line = f"{self.scene.comment}# save {len(self.saves)} of {self.chance.random()}\n".encode()
        if self.chance.random() < 0.5:
            with path.open("ab") as file:
                file.write(line)
        else:
            with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
                spare = self.turn.with_name("buffer")
                spare.write_bytes(file.read() + line)
                # An editor that holds an older text drops what Detour brought back; this one looks.
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    spare.replace(path)
                    self.saves.append((path, line))
            return
        self.saves.append((path, line))


class Round(NamedTuple):
    scene: str
    killed: bool
    wrote: bool  # Detour got as far as a checkpoint
    saves: int
    lost: list[str]
    said: str


def play(folder, seed):
    chance = random.Random(seed)
    build, kills = SCENES[seed % len(SCENES)], seed // len(SCENES) % 2 == 1
    folder.mkdir(parents=True, exist_ok=True)
    scene, turn = build(folder, chance.random() < 0.4), folder / "turn"
    project = scene.project
    project.write({BYSTANDER: ""}).git("add", BYSTANDER)
    project.git("commit", "-q", "--no-verify", "-m", "Diary", BYSTANDER)
    project.git("worktree", "add", "-q", "-b", "linked", "../linked")
    turn.touch()
    hook(project, "rewrites", f'exec "{needs("flock")}" -s -o {turn} "$@"', folder="..")
    git = needs("git")
    shim = f'case $1 in {_REWRITES}) exec {folder}/rewrites {git} "$@";; esac; exec {git} "$@"'
    hook(project, "git", shim, folder="../bin")
    env = dict(scene.env or os.environ)
    env["PATH"] = f"{folder}/bin:{env['PATH']}"

    writer = Writer(scene, Project(folder / "linked"), turn, random.Random(chance.random()))
    victim = chance.choice((0, 0, 1)) if kills else None
    state = Path(os.environ["DETOUR_STATE_DIR"])
    earlier = set(state.glob("worktrees/*/runs/*/fix-*"))

    def checkpoints():
        return set(state.glob("worktrees/*/runs/*/fix-*")) - earlier

    # Mostly the writer waits for the fix: one that is too early makes the step fail in other ways.
    said, killed, start_early = "", False, chance.random() < 0.15
    for number, arguments in enumerate((scene.arguments, ("undo",))):
        with open(folder / f"said-{number}", "w+") as output:
            options = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output, "text": True}
            process = subprocess.Popen([DETOUR, *arguments], cwd=project.root, env=env, **options)
            process.stdin.write(scene.stdin)
            process.stdin.close()
            while process.poll() is None and not (start_early or number or checkpoints()):
                time.sleep(0.002)
            if number == 0:
                writer.start()
            if number == victim:
                killed = _kill(process, chance, late=number == 1)
            process.wait(120)
            output.seek(0)
            said += output.read()
    writer.stop.set()
    writer.join()
    assert writer.error is None, writer.error
    for _ in range(2 * killed):
        done = project.detour("undo")
        said += done.stdout + done.stderr
    assert "a bug of its own" not in said, said
    assert start_early or checkpoints(), f"no fix was tried: {said}"
    lost = _lost(project, writer.saves, said)
    return Round(build.__name__, killed, bool(checkpoints()), len(writer.saves), lost, said)


def _kill(process, chance, late):
    """Detour alone, or with its watcher and all that it has started."""
    delay = chance.uniform(0.04, 0.16) if late else chance.expovariate(1 / 0.06)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(delay)
        return False
    with contextlib.suppress(psutil.NoSuchProcess):
        process.send_signal(signal.SIGSTOP)
        family = psutil.Process(process.pid).children(recursive=True)
        for member in family if chance.random() < 0.5 else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.kill()
    return True


def _lost(project, saves, said):
    stashes = project.git("stash", "list", "--format=%H").split()
    found = (
        project.call("git", "grep", "-h", "# save", *stashes).stdout.encode() if stashes else b""
    )
    for word in set(re.findall(r"/[^\s,`]+", said)):
        place = Path(word.rstrip("."))
        if place.name != "output.log" and ("/fix-" in word or "kept-by-detour" in word):
            found += b"".join(p.read_bytes() for p in (place, *place.rglob("*")) if p.is_file())
    return [
        f"{path.parent.name}/{path.name}: {line.decode().strip()}"
        for path, line in saves
        if line not in found and not (path.exists() and line in path.read_bytes())
    ]
