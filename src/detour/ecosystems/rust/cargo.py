"""The project's own cargo, asked for its diagnostics as the failed step built the code."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.model import Argv, Finding
from detour.ecosystems.rust.manifests import own_wrapper
from detour.fix.drafts import Splice
from detour.fix.linters import Files, Linter, LinterError, Profile
from detour.fix.proposal import Situation
from detour.fix.tool_calls import ToolCall, bare_call, calls_to
from detour.text import say

_FEATURES = Profile(
    "cargo", "-F --features --target --target-dir", "--all-features --no-default-features"
)
_PACKAGES = Profile("cargo", "-p --package --exclude --manifest-path", "--workspace --all")
_TARGETS = Profile(
    "cargo",
    "--bin --example --test --bench",
    "--lib --bins --examples --tests --benches --all-targets",
)
_MODE = Profile("cargo", "--profile", "-r --release --no-deps --locked --frozen")
_NEXTEST_MODE = _MODE._replace(valued="")  # its profiles are not cargo's
# What builds as each verb does, and runs nothing.
_VERBS = {
    **dict.fromkeys(("build", "b", "run", "r"), ("build",)),
    **dict.fromkeys(("check", "c"), ("check",)),
    **dict.fromkeys(("test", "t", "nextest"), ("test", "--no-run")),
    "bench": ("bench", "--no-run"),
    "clippy": ("clippy",),
}
_LEVEL = r"(?<!\S)(?:-[AWDF] ?|--(?:allow|warn|deny|forbid)[ =])\w[\w:-]*"
_MAX_CALLS = 4


class Span(NamedTuple):
    path: Path
    start: int
    end: int
    line: int
    source: str  # the text of that line
    replacement: str | None = None
    is_certain: bool = False  # rustc's "MachineApplicable"

    @property
    def splice(self) -> Splice:
        return Splice(self.start, self.end, (self.replacement or "").encode())


class Help(NamedTuple):
    message: str
    spans: tuple[Span, ...]  # those with a replacement


class Target(NamedTuple):
    manifest: Path
    root: Path  # the file that starts the crate
    kind: str
    name: str
    edition: str


class Diagnostic(NamedTuple):
    message: str
    code: str
    is_error: bool
    printed: str  # "path:line", as people are shown it
    spans: tuple[Span, ...]  # the primary ones
    helps: tuple[Help, ...]
    target: Target

    @property
    def is_lint(self) -> bool:
        return bool(self.code) and not re.fullmatch(r"E\d+", self.code)

    @property
    def is_fatal(self) -> bool:
        return self.is_error and not self.is_lint

    def shows(self, finding: Finding) -> bool:
        """A runner may have put its folder in front of the path, and a short report adds to it."""
        is_there = f"/{finding.path}:{finding.line}".endswith(f"/{self.printed}")
        return is_there and self.is_like(finding)

    def is_like(self, finding: Finding) -> bool:
        return f"{finding.message}: ".startswith(self.message.partition("\n")[0] + ": ")


def toolchain_of(call: ToolCall) -> Argv:
    """The words that start cargo, with rustup's `+nightly`."""
    chosen = [word for word in call.words[:1] if re.fullmatch(r"\+\w[\w.-]*", word)]
    return (*(call.launcher or ("cargo",)), *chosen)


class Cargo(NamedTuple):
    call: ToolCall
    verb: Argv

    def _options(self, *profiles: Profile) -> list[str]:
        words = self.call.words
        own = self.call._replace(words=words[: words.index("--")] if "--" in words else words)
        return [word for profile in profiles for word in own.read(profile).options]

    @property
    def tool(self) -> Linter:
        return Linter(_MODE, toolchain_of(self.call), self.call.folder, self.call.env)

    def diagnostics(self) -> list[Diagnostic]:
        """Built as the step builds, so cargo's cache serves both."""
        rest = " ".join(self.call.words).partition(" -- ")[2] * (self.verb == ("clippy",))
        levels = " ".join(re.findall(_LEVEL, rest)).split()
        mode = _NEXTEST_MODE if "nextest" in self.call.words else _MODE
        options = self._options(_PACKAGES, _FEATURES, _TARGETS, mode)
        return _report(self.tool, (*self.verb, *options), levels)

    def with_all_offers(self, targets: Iterable[Target]) -> list[Diagnostic]:
        """Stable rustc (1.95) offers no item of another crate. Taken for a nightly, it does.

        The wrapper fails these crates whatever rustc says, so nothing of that stays in cargo's
        cache. Any other crate is built as ever, through the user's own wrapper.
        """
        env = {
            "RUSTC_WRAPPER": str(Path(__file__).with_name("all_offers.sh")),
            "DETOUR_WRAPPER": own_wrapper(self.call.folder, self.call.env),
            "DETOUR_CRATES": ",".join(sorted({each.name.replace("-", "_") for each in targets})),
            "CARGO_CACHE_RUSTC_INFO": "0",
        }
        return self._replace(call=self.call._replace(env={**self.call.env, **env})).diagnostics()

    def in_test_build(self, target: Target) -> list[Diagnostic]:
        """Of this crate alone, under `cfg(test)`."""
        which = [f"--{target.kind}={target.name}" if target.kind in ("bin", "example") else "--lib"]
        only = ("--profile=test", f"--manifest-path={target.manifest}", *which)
        found = _report(self.tool, ("check", *only, *self._options(_FEATURES)))
        return [each for each in found if each.target == target or each.is_fatal]

    def aside(self, files: Files) -> list[Diagnostic]:
        """If these files held these bytes. Paths are those of a scratch copy.

        With a wrapper of its own, the copy shares the project's built dependencies and nothing
        else. Without one, cargo would take the copy's results for the project's.
        """
        options = self._options(_PACKAGES, _FEATURES, _TARGETS)
        tests = ["--tests"] * (self.verb[0] in ("test", "bench") and not self._options(_TARGETS))
        everything = ["--all-targets"] * ("--all-targets" in self.verb)
        with self.tool.aside(files) as (tool, _):
            wrapper = shutil.which("env") or "/usr/bin/env"
            env = {"RUSTC_WORKSPACE_WRAPPER": wrapper, "CARGO_CACHE_RUSTC_INFO": "0"}
            tool = tool._replace(env={**tool.env, **env})
            return _report(tool, ("check", *options, *tests, *everything))


def builds(situation: Situation, default: str) -> Iterator[Cargo]:
    """The step's calls that compile; then, as a script may hide them, one that builds all."""
    calls = calls_to(situation, "cargo")
    verbs = ((call, next((w for w in call.words if w in _VERBS), "")) for call in calls)
    yield from [Cargo(call, _VERBS[verb]) for call, verb in verbs if verb][:_MAX_CALLS]
    folder = calls[0].folder if calls else situation.cwd
    yield Cargo(bare_call(situation)._replace(folder=folder), (default, "--all-targets"))


def reproduce(
    situation: Situation, findings: Sequence[Finding], default: str
) -> tuple[Cargo, list[Diagnostic]]:
    """The first build that shows any of these findings, with all that it shows."""
    failure = LinterError(say("toolchains.not_shown"))
    for cargo in builds(situation, default):
        try:
            found = cargo.diagnostics()
        except LinterError as error:
            failure = error
            continue
        if any(each.shows(finding) for each in found for finding in findings):
            return cargo, found
    raise failure


def _report(tool: Linter, args: Sequence[str], lints: Sequence[str] = ()) -> list[Diagnostic]:
    passed_on = ("--", *lints) if lints else ()
    done = tool.run(*args, "--offline", "--message-format=json", *passed_on, statuses=(0, 101))
    lines = done.stdout.splitlines()
    rows = [json.loads(line) for line in lines if line.startswith(b'{"reason":"compiler-message"')]
    found = [_diagnostic(row) for row in rows if row["message"]["spans"]]
    if not done.ok and not any(each.is_error for each in found):
        raise tool.failure(done)
    return list(dict.fromkeys(found))


def _diagnostic(row: dict[str, Any]) -> Diagnostic:
    said, manifest = row["message"], Path(row["manifest_path"])
    built = row["target"]
    place = re.search(r"(?m)^ *--> (.+:\d+):\d+$", said["rendered"] or "")
    helps = (
        Help(
            child["message"],
            tuple(
                _span(manifest, s) for s in child["spans"] if s["suggested_replacement"] is not None
            ),
        )
        for child in said["children"]
    )
    return Diagnostic(
        said["message"],
        (said["code"] or {}).get("code", ""),
        said["level"] == "error",
        place[1] if place else "",
        tuple(_span(manifest, each) for each in said["spans"] if each["is_primary"]),
        tuple(helps),
        Target(
            manifest, Path(built["src_path"]), built["kind"][0], built["name"], built["edition"]
        ),
    )


def _span(manifest: Path, row: dict[str, Any]) -> Span:
    # A name counts from the top of the workspace, which is the package's folder or one above.
    paths = [folder / row["file_name"] for folder in manifest.parents]
    return Span(
        next(filter(Path.exists, paths), paths[0]).resolve(),
        row["byte_start"],
        row["byte_end"],
        row["line_start"],
        "".join(each["text"] for each in row["text"][:1]),
        row["suggested_replacement"],
        row["suggestion_applicability"] == "MachineApplicable",
    )
