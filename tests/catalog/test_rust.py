"""Rust's faults, provoked and repaired with its real tools."""

import os
import re

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.narrowing import narrow_command
from detour.ecosystems.rust.cargo import Cargo, Target
from detour.ecosystems.rust.safe_lints import SAFE
from detour.fix.linters import LinterError
from detour.fix.tool_calls import ToolCall
from support import DETOUR, needs
from support.toolchains import crate, leaves, repairs, run, use_rust

CLIPPY = "cargo clippy -- -D warnings"
TESTS = (
    "\n#[cfg(test)]\nmod tests {{\n    use super::*;\n\n    fn a() {{\n        {};\n    }}\n}}\n"
)


@pytest.fixture(autouse=True)
def rust(monkeypatch, project):
    use_rust(monkeypatch)
    project.write({"Cargo.toml": crate(), ".gitignore": "target\nCargo.lock\n"})


def workspace(project, app, lib, needs_lib=True):
    dependency = '[dependencies]\nmy-lib = { path = "../lib" }\n' * needs_lib
    files = {"app/Cargo.toml": crate("app", dependency), "lib/Cargo.toml": crate("my-lib")}
    files["Cargo.toml"] = '[workspace]\nmembers = ["app", "lib"]\nresolver = "2"\n'
    project.commit({**files, "app/src/lib.rs": app, "lib/src/lib.rs": lib})


def test_imports_are_added_in_the_files_style_through_every_phase(project):
    root = "use std::fmt;\n\npub mod a;\npub struct Own;\npub fn f(_: &dyn fmt::Debug) {}\n"
    body = '\npub fn g(_: &dyn fmt::Debug, _: Own, _: Rc<Cell<u8>>) {\n    let _ = u8::from_str("é");\n}\n'
    project.commit({"src/lib.rs": root, "src/a.rs": f"use std::{{cell::Cell, rc::Rc}};\n{body}"})
    wanted = f"use std::{{cell::Cell, fmt, rc::Rc, str::FromStr}};\n\nuse crate::Own;\n{body}"
    assert repairs(project, "cargo build", {"src/a.rs": wanted})["detour_attempts"] == {
        "import-fix": 1
    }


def test_a_module_that_inherits_gets_no_import_of_its_own(project):
    text = "pub fn f(_: Rc<u8>) {}\n" + TESTS.format("f(Rc::new(1))")
    project.commit({"src/lib.rs": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()})
    wanted = "\ufeff" + f"use std::rc::Rc;\n\n{text}".replace("\n", "\r\n")
    repairs(project, "cargo check --tests --message-format short", {"src/lib.rs": wanted})


def test_an_import_takes_the_condition_of_its_uses_and_may_be_a_primitives_module(project):
    text = "pub fn f(_: Rc<str::Utf8Error>) {}\n#[cfg(unix)]\npub fn g(_: UnixStream) {}\n"
    project.commit({"src/lib.rs": f"use std::rc::Rc;\n\n{text}"})
    added = "#[cfg(unix)]\nuse std::os::unix::net::UnixStream;\nuse std::rc::Rc;\nuse std::str;\n"
    repairs(project, "cargo check", {"src/lib.rs": f"{added}\n{text}"})


def test_an_import_stays_beside_the_borrowing_error_that_it_uncovers(project):
    text = "pub fn f(a: String) -> (String, Rc<String>) {\n    (a, Rc::new(a))\n}\n"
    project.commit({"src/lib.rs": text})
    assert "use of moved value" in run(project, "cargo check")["handoff"]
    assert project.read("src/lib.rs") == f"use std::rc::Rc;\n\n{text}"


def test_a_module_is_imported_where_rustc_would_shorten_the_code(project):
    text = 'pub fn f() -> bool {\n    fs::File::open("a").is_ok()\n}\n'
    project.commit({"src/lib.rs": text})
    repairs(project, "cargo check", {"src/lib.rs": f"use std::fs;\n\n{text}"})


def test_the_compiler_chooses_among_namesakes_or_both_are_named(project):
    text = "pub fn f() -> Ordering {\n    1.cmp(&2)\n}\n"
    project.commit({"src/lib.rs": text})
    repairs(project, "cargo check", {"src/lib.rs": f"use std::cmp::Ordering;\n\n{text}"})
    project.write({"src/lib.rs": "pub fn f(_: Ordering) {}\n"})
    assert "`std::cmp::Ordering`, `std::sync::atomic::Ordering`" in leaves(project, "cargo check")
    assert project.call("cargo", "check").returncode, "a trial's result was taken for the project's"


def test_another_crates_items_are_candidates_and_a_re_export_is_no_rival(project):
    lib = "pub use std::rc::Rc;\npub struct Mutex<T>(T);\npub fn tax() {}\n"
    app = "pub fn f(_: Rc<u8>) {\n    tax()\n}\n"
    workspace(project, app, lib)
    wanted = f"use std::rc::Rc;\n\nuse my_lib::tax;\n\n{app}"
    repairs(project, "cargo check", {"app/src/lib.rs": wanted}, cwd="app")
    project.write({"app/src/lib.rs": "pub fn f(_: Mutex<u8>) {}\n"})
    assert "`std::sync::Mutex`, `my_lib::Mutex`" in leaves(project, "cargo check -p app")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("pub fn total() {}\npub fn f() { totla() }", "rustc finds no `totla`"),
        ("pub fn f(idx: u8) { let _ = id; }", "may be a variable"),
        ("#[cfg(test)]\nuse std::{\n    rc::Rc,\n};\npub fn f(_: Rc<u8>) {}", "another build"),
        ("#[cfg(windows)]\n#[derive(Debug)]\nstruct Path;\npub fn f(_: &Path) {}", "another build"),
        ("pub fn f(n: u32) -> u64 { n }", "mismatched types"),
        ("pub fn f(c: Command) -> u8 { c.price }", "no field `price`"),
    ],
)
def test_a_near_miss_is_left(project, code, said):
    project.commit({"src/lib.rs": code})
    assert said in leaves(project, "cargo check")


def test_clippys_safe_fixes_are_made_behind_make_with_its_options(project):
    text = "pub fn f(v: &[u8]) -> bool {{\n    let {}a = {};\n    {}\n}}\n"
    bad = "use std::io::Write;\n" + text.format("mut ", "v.len() == 0", "return !a;")
    tests = "\n#[cfg(test)]\nmod tests {}\n"
    make = b"lint:\n\t@cargo clippy --features x -- -D warnings\n"
    project.write({"Cargo.toml": crate(more="[features]\nx = []\n"), "Makefile": make})
    project.commit({"src/lib.rs": '#[cfg(feature = "x")]\npub mod a;\n', "src/a.rs": bad + tests})
    repairs(project, "make lint", {"src/a.rs": text.format("", "v.is_empty()", "!a") + tests})


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("use std::fmt::Write;\n" + TESTS.format('String::new().write_str("")'), "Kept"),
        ("use std::rc::Rc;\n#[cfg(windows)]\npub fn f(_: Rc<u8>) {}\n", "Kept"),
        ("use std::io::Write;\n#[cfg(windows)]\npub fn f(mut v: Vec<u8>) { v.flush(); }\n", "Kept"),
        ("pub fn f() {\n    let total = 1;\n}\n", "no safe automatic fix"),
        ("pub struct A;\nimpl A {\n    pub fn new() -> Self { A }\n}\n", "no safe automatic fix"),
        ("pub fn f(n: u8) -> u8 {\n    n as u8\n}\n", "no safe automatic fix"),
        ("pub fn f(v: &[u8]) -> bool {\n    v.len() /* why */ == 0\n}\n", "no safe automatic fix"),
    ],
)
def test_what_the_tools_call_safe_and_is_not_is_left(project, code, said):
    project.commit({"src/lib.rs": code})
    assert said in leaves(project, CLIPPY)


def test_a_fix_that_clippy_is_sure_of_and_that_changes_the_result_is_left(project):
    calls = (
        "[1].iter().map(|n| dbg!(n)).last()",
        "'7'.to_digit(10).expect(&format!(\"{}\", std::process::id()))",
        '"ab".replace(\'a\', "xb").replace(\'b\', "xb")',
        '"e\u0301"',
    )
    body = "".join(f"    let _ = {each};\n" for each in calls)
    project.commit({"src/lib.rs": f"#![deny(clippy::unicode_not_nfc)]\npub fn f() {{\n{body}}}\n"})
    assert "None of the 4 lint problems" in leaves(project, CLIPPY)


def test_a_lint_inside_a_needless_return_is_fixed_with_it(project):
    text = "pub fn f(v: &[u8]) -> bool {{\n    {}\n}}\n"
    project.commit({"src/lib.rs": text.format("return v.len() == 0;")})
    result = repairs(project, CLIPPY, {"src/lib.rs": text.format("v.is_empty()")})
    assert result["detour_attempts"] == {"lint-fix": 1}


def test_every_safe_lint_is_one_that_the_tools_know(project):
    listed = project.call("clippy-driver", "-W", "help").stdout.replace("-", "_")
    assert SAFE - set(re.findall(r"[\w:]+", listed)) == set()


@pytest.mark.parametrize(
    "files",
    [
        {
            "src/lib.rs": "use std::rc::Rc;\npub mod a;\n",
            "src/a.rs": "#[cfg(windows)]\npub mod b;\n",
            "src/a/b.rs": "pub fn f(_: crate::Rc<u8>) {}\n",
        },
        {
            "src/lib.rs": "#![cfg_attr(windows, no_std)]\npub mod a;\npub trait Float {}\n",
            "src/a.rs": "use crate::Float;\npub fn f(n: f64) -> f64 { n.sqrt() }\n",
        },
    ],
)
def test_an_import_stays_whose_condition_is_in_another_file(project, files):
    project.commit(files)
    assert "Kept" in leaves(project, "RUSTFLAGS=-Dunused-imports cargo check")


def test_asking_as_a_nightly_leaves_nothing_built_that_stable_refuses(project, tmp_path):
    (wrapper := tmp_path / "own wrapper").write_text('#!/bin/sh\nexec "$@" --cfg=wrapped\n')
    wrapper.chmod(0o755)
    project.write({".cargo/config.toml": f'[build]\nrustc-wrapper = "{wrapper}"\n'})
    workspace(project, "#![feature(never_type)]\n", "#[cfg(not(wrapped))]\ncompile_error!();\n")
    cargo = Cargo(ToolCall((), (), project.root, os.environ), ("check",))
    app = Target(project / "app/Cargo.toml", project / "app/src/lib.rs", "lib", "app", "2021")
    with pytest.raises(LinterError):  # it fails, and with no error in either crate
        cargo.with_all_offers([app])
    assert "E0554" in project.call("cargo", "check").stderr


def test_an_import_that_no_build_can_use_goes_beside_conditional_code(project):
    rest = "#[cfg(windows)]\npub fn f() {}\n"
    project.commit({"src/lib.rs": f"#![deny(unused)]\nuse core::cell::Cell;\n{rest}"})
    repairs(project, "cargo check", {"src/lib.rs": f"#![deny(unused)]\n{rest}"})


def test_rustfmt_uses_the_projects_settings_and_edition_on_the_reported_files(project):
    untidy = "pub async fn f() {\n    g( )\n}\n"
    workspace(project, untidy, untidy)
    project.write({"rustfmt.toml": "hard_tabs = true\n"})
    repairs(
        project, "cargo fmt -p app --check", {"app/src/lib.rs": "pub async fn f() {\n\tg()\n}\n"}
    )
    project.write({"app/src/lib.rs": "pub fn f( {\n"})
    leaves(project, "cargo fmt -p app --check")


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("", "\ufeffpub fn f() {}\r\n// é\r\n"),
        ("--config newline_style=Unix", "pub fn f() {}\n// é\n"),
    ],
)
def test_rustfmt_keeps_the_bom_and_the_line_ends_that_its_check_accepts(project, options, wanted):
    project.commit({"src/lib.rs": "\ufeffpub fn f( ) {}\r\n// é\r\n".encode()})
    repairs(project, f"rustfmt --check {options} src/lib.rs", {"src/lib.rs": wanted})


def test_a_crate_is_added_only_if_the_workspace_names_it(project):
    workspace(project, "pub use my_lib::tax;\n", "pub fn tax() {}\n", needs_lib=False)
    added = crate("app", '\n[dependencies]\nmy-lib = { version = "0.1.0", path = "../lib" }\n')
    repairs(project, "cargo check", {"app/Cargo.toml": added})
    project.write({"app/src/lib.rs": "", "app/tests/a.rs": "use serde_json::Value;\n"})
    assert "`cargo add serde_json --dev`" in leaves(project, "cargo check --tests", cwd="app")
    project.write({"app/src/lib.rs": "pub use till::A;\n", "app/src/till.rs": "pub struct A;\n"})
    assert "cargo add" not in leaves(project, "cargo check")


def test_a_manifest_that_is_saved_while_a_crate_is_added_is_left(project, tmp_path):
    workspace(project, "pub use my_lib::tax;\n", "pub fn tax() {}\n", needs_lib=False)
    save = f"[ $1 != add ] || echo '# Saved.' >>'{project / 'app/Cargo.toml'}'"
    (cargo := tmp_path / "cargo").write_text(f'#!/bin/sh\n{save}\nexec "{needs("cargo")}" "$@"\n')
    cargo.chmod(0o755)
    result = run(project, "cargo check", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert result["exit_code"]
    assert project.read("app/Cargo.toml") == crate("app") + "# Saved.\n"


def test_a_member_that_would_close_a_cycle_is_not_added(project):
    workspace(project, "pub fn a() {}\n", "pub use app::a;\n")
    assert "cyclic" in leaves(project, "cargo check")


def test_the_hand_off_reruns_just_the_failing_test_of_its_package(project):
    workspace(project, "", "#[test]\nfn bad() { panic!() }\n#[test]\nfn bad_not() {}\n")
    said = run(project, "cargo test --workspace --all-features")["handoff"]
    [line] = re.findall(r"cargo test --all-features -p my-lib --lib -- --exact bad\b", said)
    assert "0 passed; 1 failed" in project.call(*line.split()).stdout


def test_a_test_that_nextest_passed_on_another_try_is_not_rerun():
    output = (
        "  TRY 1 FAIL [   0.004s] (───) shop shaky\n"
        "     Summary [   0.012s] 2 tests run: 1 passed (1 flaky), 1 failed, 0 skipped\n"
        "   FLAKY 2/2 [   0.004s] (1/2) shop shaky\n"
        "  TRY 2 FAIL [   0.004s] (2/2) shop::api tests::bad\n"
    )
    line = "cargo nextest run -P ci -p shop --retries 1"
    findings = diagnose(Failure(output, line, 100)).findings
    assert narrow_command(line, findings) == "cargo nextest run -P ci -p shop -- --exact tests::bad"


def test_a_missing_toolchain_is_named(project, tmp_path):
    (bare := tmp_path / "bare").mkdir()
    (bare / "git").symlink_to(needs("git"))
    project.commit({"rust-toolchain.toml": '[toolchain]\nchannel = "1.80"\n'})
    env = {"PATH": str(bare), "CARGO_HOME": str(bare)}
    done = project.call(DETOUR, "run", "--yes", "--", "cargo", "check", env=env)
    assert (done.returncode, "Install Rust 1.80" in done.stderr) == (127, True)


@pytest.mark.parametrize(
    ("output", "command"),
    [
        ("error: no such command: `clippy`", "rustup component add clippy"),
        (
            "error: 'cargo-fmt' is not installed for the toolchain 'nightly'.",
            "rustup component add rustfmt --toolchain nightly",
        ),
        ("error: toolchain '1.50' is not installed", "rustup toolchain install 1.50"),
    ],
)
def test_a_missing_component_gets_its_command(project, output, command):
    assert f"`{command}`" in leaves(project, f"cat >&2 <<'E'\n{output}\nE\nfalse && cargo check")


def test_mut_is_added_to_a_let_and_never_to_a_parameter_or_beside_another_error(project):
    text = "pub fn f() -> u8 {\n    let v = vec![1];\n    v.push(2);\n    let n = 1;\n    n += v[0];\n    n\n}\n"
    project.commit({"src/lib.rs": text})
    result = repairs(project, "cargo check", {"src/lib.rs": text.replace("let ", "let mut ")})
    assert "`v`, `n` with `let mut`" in result["detours"][0]["summary"]
    project.write({"src/lib.rs": text + "pub fn g(v: Vec<u8>) {\n    v.push(1);\n}\n"})
    assert "lint-fix" not in leaves(project, "cargo check")


def test_a_file_that_no_module_declares_is_named(project):
    files = {"src/lib.rs": "mod used;\npub fn f() {\n    1u8.twice();\n}\n"}
    project.commit(files | {"src/used.rs": "fn twice() {}\n", "src/bin/a.rs": "fn twice() {}\n"})
    assert "not compiled" not in leaves(project, "cargo check --lib")
    project.write({"src/used/more.rs": "pub trait T {\n    fn twice(&self) {}\n}\n"})
    assert "Add `mod more;` to src/used.rs" in leaves(project, "cargo check --lib")


def test_an_example_is_given_its_import(project):
    example = "/// ```\n/// {0}();\n/// ```\npub fn {0}() {{}}\n"
    files = {"src/open.rs": example.format("near"), "src/lib.rs": "pub mod open;\n"}
    project.commit(files | {"Cargo.toml": crate("my-shop")})
    assert "`use my_shop::open::near;`" in leaves(project, "cargo test --doc")


def test_an_example_is_given_the_trait_of_its_method(project):
    text = "/// ```\n/// {}\n/// ```\npub trait Twice {{\n    fn twice(&self) {{}}\n}}\nimpl Twice for u8 {{}}\n"
    root = "mod a;\npub use a::Twice;\n"
    project.commit({"src/a.rs": text.format("1u8.twice();"), "src/lib.rs": root})
    assert "`use shop::Twice;`" in leaves(project, "cargo test --doc")
    project.write({"src/a.rs": text.format("use shop::Twice;\n/// 1i8.twice();")})
    assert "Begin it" not in leaves(project, "cargo test --doc")


def test_a_crate_that_the_workspace_does_not_list_is_named(project):
    workspace(project, "", "")
    project.write({"tools/cli/Cargo.toml": crate("cli"), "tools/cli/src/lib.rs": ""})
    assert "is in tools/cli, which is not among" in leaves(project, "cargo check -p cli")
    assert "not among" not in leaves(project, "cargo check -p other")


def test_a_later_fix_that_adds_a_crate_says_nothing_of_imports(project):
    workspace(project, "pub fn f() {\n    my_lib::g()\n}\n", "pub fn g() {}\n", needs_lib=False)
    waiting = project.json("run", "--", "cargo", "check")
    done = project.detour(*waiting["next_command"].split()[1:])
    assert "my-lib" in project.read("app/Cargo.toml")
    assert "import-fix" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("rest", "is_added"),
    [
        ("n: i8 = -1;", True),
        ("v = std::collections::HashMap::<u8, u8>::new();", True),
        ("p = Point { x: 0 };", True),
        ("letters = text.chars();", True),
        ('s = String::from("a");', True),
        ("p = all[0];", False),
        ("p = self.position();", False),
        ("v = self.items.clone();", False),
        ("v = Vec::from(items);", False),
        ("n;", False),
    ],
)
def test_mut_is_not_added_to_what_may_be_a_copy(rest, is_added):
    output = (
        "error[E0596]: cannot borrow `p` as mutable, as it is not declared as mutable\n"
        " --> src/lib.rs:3:5\n  |\nhelp: consider changing this to be mutable\n  |\n"
        f"2 |     let mut {rest}\n  |         +++\n"
    )
    [finding] = diagnose(Failure(output, "cargo check", 101)).findings
    assert (finding.kind == "lint-errors") == is_added
