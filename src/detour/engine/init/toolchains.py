"""First steps for Go, Rust and Django, whose checks come with the language or the framework."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from detour.host.project_files import read_text

Steps = Iterator[tuple[str, str]]
# `gofmt -l` exits 0 whatever it lists, and so does `-d` in all but the newest versions.
_GOFMT = 'files=$(gofmt -l .) && echo "$files" && test -z "$files"'
_WRITTEN_CHECKS = ("Makefile", "justfile", "Justfile", ".github/workflows/*", ".gitlab-ci.yml")


def of_go(folder: Path) -> Steps:
    work = re.sub(r"//.*", "", read_text(folder / "go.work"))
    modules = re.findall(r"(?m)^(?:use|[ \t])\s*(\.(?:/[\w./-]*)?)\s*$", work)
    if not modules and not (folder / "go.mod").exists():
        return
    packages = shlex.join(f"{module.rstrip('/')}/..." for module in modules or ["."])
    if not (folder / "vendor").is_dir():
        yield "gofmt", _GOFMT
    yield "vet", f"go vet {packages}"
    if any(folder.glob(".golangci.*")):
        yield "golangci-lint", f"golangci-lint run {packages}"
    yield "go-test", f"go test {packages}"


def of_rust(folder: Path) -> Steps:
    if not (folder / "Cargo.toml").exists():
        return
    whole = " --workspace" * bool(
        re.search(r"(?m)^\[workspace\]", read_text(folder / "Cargo.toml"))
    )
    written = "\n".join(read_text(path) for name in _WRITTEN_CHECKS for path in folder.glob(name))
    # Few crates are free of warnings unless they have been held to that.
    denied = " -- -D warnings" * bool(re.search(r"(?:-D ?|--deny[ =])warnings", written))
    yield "rustfmt", "cargo fmt --all --check"
    yield "clippy", f"cargo clippy{whole} --all-targets{denied}"
    yield "cargo-test", f"cargo test{whole}"


def of_django(folder: Path, runner: str, settings: str) -> Steps:
    """Its tests need its own runner, unless pytest has been given the plug-in."""
    if "django" not in read_text(folder / "manage.py").lower():
        return
    python = "python" if runner or shutil.which("python") else "python3"
    if not runner and (folder / ".venv/bin/python").exists():
        python = ".venv/bin/python"
    manage = f"{runner}{python} manage.py"
    yield "django-check", f"{manage} check"
    yield "migrations", f"{manage} makemigrations --check --dry-run"
    has_plugin = re.search(
        r"pytest[-_]django|DJANGO_SETTINGS_MODULE", settings + read_text(folder / "pytest.ini")
    )
    yield "test", f"{runner}pytest" if has_plugin else f"{manage} test --noinput"
