"""Small Go and Rust projects, built offline by the real tools."""

import os
import tempfile

from support import needs

RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))  # before HOME moves
# Shared by all tests: with an empty one, Go takes a quarter of a minute to build `testing`.
GO_CACHE = os.path.join(tempfile.gettempdir(), f"detour-tests-go-{os.getuid()}")


def use_go(monkeypatch):
    needs("go")
    for name in ("GOWORK", "GOPATH", "GOBIN", "GOMODCACHE"):
        monkeypatch.delenv(name, raising=False)
    flags = "-modcacherw '-gcflags=all=-N -l -dwarf=false'"  # in half the time
    settings = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": flags}
    for name, value in {**settings, "GOCACHE": GO_CACHE, "CGO_ENABLED": "0"}.items():
        monkeypatch.setenv(name, value)


def use_rust(monkeypatch):
    needs("cargo-clippy")
    for name in ("CARGO_TARGET_DIR", "RUSTFLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")


def module(name="shop", more=""):
    return f"module example.com/{name}\n\ngo 1.22\n{more}"


def crate(name="shop", more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


def sources(project):
    """Every file but what cargo writes as it builds."""
    files = project.snapshot().items()
    built = {"target", "Cargo.lock"}
    return {name: each for name, each in files if built.isdisjoint(name.split("/"))}


def run(project, line, **options):
    return project.json("run", "--yes", "--", "sh", "-c", line, **options)


def repairs(project, line, wanted, **options):
    """Exactly these files get this text, the step passes, and undo brings everything back."""
    before = sources(project)
    result = run(project, line, **options)
    assert result["status"] == "REPAIRED", result["handoff"]
    after = sources(project)
    changed = {name: after[name][0].decode() for name in after if after[name] != before.get(name)}
    assert changed == wanted, changed
    assert project.detour("undo", result["run_id"]).returncode == 0
    assert sources(project) == before
    return result


def leaves(project, line, **options):
    """The hand-off of a run that must change nothing."""
    before = sources(project)
    result = run(project, line, **options)
    assert (bool(result["exit_code"]), sources(project)) == (True, before), result["handoff"]
    return result["handoff"]
