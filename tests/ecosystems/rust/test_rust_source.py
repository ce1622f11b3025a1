"""`use` statements are read and placed exactly, and spellings of one thing are told from rivals."""

import random

import pytest

from detour.ecosystems.rust.candidates import spellings
from detour.ecosystems.rust.source import bindings, conditions, with_use
from detour.ecosystems.rust.unused import is_near_a_condition


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        ("|fn f() {}", "std::fmt", "use std::fmt;\n\nfn f() {}"),
        ("mod t {\n    |fn f() {}", "std::fmt", "mod t {\n    use std::fmt;\n\n    fn f() {}"),
        ("|use std::io; // why\n", "std::mem", "use std::io; // why\nuse std::mem;\n"),
        ("|use std::io;\n", "std::fmt", "use std::fmt;\nuse std::io;\n"),
        ("|use crate::A;\n", "std::fmt", "use std::fmt;\n\nuse crate::A;\n"),
        (
            "|use std::io;\n\nuse crate::A;\n",
            "crate::B",
            "use std::io;\n\nuse crate::A;\nuse crate::B;\n",
        ),
        ("|use std::{io, mem};\n", "std::fmt::Debug", "use std::{fmt::Debug, io, mem};\n"),
        ("|use a::{\n    b,\n};\n", "a::c", "use a::{\n    c,\n    b,\n};\n"),
        ("|pub use a::{b};\n", "a::c", "use a::c;\n\npub use a::{b};\n"),
        ("|#[cfg(unix)]\nuse a::{b};\n", "a::c", "use a::c;\n\n#[cfg(unix)]\nuse a::{b};\n"),
    ],
)
@pytest.mark.parametrize(("start", "ending"), [("//! Café\n", "\n"), ("\ufeff", "\r\n")])
def test_an_import_joins_its_like(before, path, after, start, ending):
    given, wanted = (f"{start}{e}\n".replace("\n", ending).encode() for e in (before, after))
    assert with_use(given.replace(b"|", b""), given.index(b"|"), path) == wanted


def test_any_row_gains_just_that_private_import():
    rng = random.Random(17)
    rows = ["use a::b;", "use a::{c, d::{self, e as f}};", "pub(crate) use a::{g};", "use z::*;"]
    rows += ["#[cfg(x)]\nuse a::{h};", "// use no::no;\nuse std::{\n    io, // }\n    mem,\n};"]
    for _ in range(300):
        chosen = rng.sample(rows, rng.randrange(5))
        data = "".join(each + rng.choice(["\n", "\n\n", " // x\n"]) for each in chosen).encode()
        path = rng.choice(["a::new", "a::d::new", "std::new", "crate::new"])
        result = with_use(data + b"fn f() {}\n", 0, path)
        old, new = ({(b.name, b.path, b.is_public) for b in bindings(e)} for e in (data, result))
        assert new == old | {("new", path, False)}
        assert (b"#[cfg(x)]\nuse a::{h};" in result) is (b"cfg" in data)
        assert "no" not in {name for name, *_ in new}


@pytest.mark.parametrize(
    ("offered", "root", "distinct"),
    [
        ("alloc::fmt core::fmt std::fmt", "", "std::fmt"),
        ("alloc::fmt core::fmt std::fmt", "#![cfg_attr(not(test), no_std)]", "core::fmt"),
        ("crate::fmt::Debug std::fmt::Debug", "use core::{fmt, mem};", "std::fmt::Debug"),
        ("core::fmt std::fmt", "//! #![no_std]\nfn no_std() {}", "std::fmt"),
        ("crate::fmt std::fmt", "mod fmt;", "std::fmt crate::fmt"),
        ("crate::Error std::fmt::Error", "use std::io::Error;", "std::fmt::Error std::io::Error"),
    ],
)
def test_spellings_of_one_thing_are_one(offered, root, distinct):
    assert spellings(offered.split(), root.encode()) == distinct.split()


def test_a_spelling_follows_the_crate_but_not_its_roots_private_import():
    root = b"use std::rc::Rc;"
    assert spellings(["crate::Rc"], root) == spellings(["Rc"], root, (), "2015") == ["std::rc::Rc"]
    assert spellings(["crate::Rc", "std::rc::Rc"], root, {"crate::Rc"}) == ["crate::Rc"]
    assert spellings(["core::fmt", "std::fmt"], b"", {"core::fmt"}) == ["core::fmt"]
    assert spellings(["core::fmt", "std::fmt"], b"#![no_std]", {"std::fmt"}) == ["core::fmt"]


@pytest.mark.parametrize(
    ("code", "over"),
    [
        ("#[cfg(a)]\n#[inline]\n/// x\nfn f() {\n    g();\n    X;\n}", "#[cfg(a)]"),
        ("#[cfg(a)]\nfn f(\n    b: u8,\n) -> u8\nwhere\n    u8: Y,\n{\n    X\n}", "#[cfg(a)]"),
        ("#[cfg(a)]\nfn e() {\n}\n\nfn f() {\n    X;\n}", ""),
        ("#[cfg(a)]\nuse b;\nfn f(_: X) {}", ""),
        ("#[cfg_attr(test, derive(X))]\nstruct A;", "#[cfg(test)]"),
        ("#[cfg_attr(test, derive(B))]\nstruct A(X);", ""),
        ("fn f() {\n    #[cfg(a)]\n    g();\n    X;\n}", ""),
        ("#[test]\nfn f() {\n    #[cfg(a)]\n    X;\n}", "#[cfg(a)] #[test]"),
    ],
)
def test_the_conditions_over_a_line(code, over):
    line = code[: code.index("X")].count("\n") + 1
    assert conditions(code.encode(), 0, line) == set(over.encode().split())


@pytest.mark.parametrize(
    ("code", "is_near"),
    [
        ("fn f() {\n    let mut a = 1;\n    #[cfg(x)]\n    { a += 1; }\n}\n", True),
        ("fn f(mut a: u8) {\n    if b {\n    }\n    #[cfg(x)]\n    { a += 1; }\n}\n", True),
        ("fn f(\n    mut a: u8,\n) {\n    #[cfg(x)]\n    { a += 1; }\n}\n", True),
        ("fn f() {\n    let mut a = 1;\n}\n#[cfg(test)]\nmod t {}\n", False),
        ("fn f(mut a: u8) {\n}\n#[cfg(test)]\nmod t {}\n", False),
    ],
)
def test_a_mut_may_be_for_another_build(code, is_near):
    assert is_near_a_condition(code.encode(), code.index("mut")) is is_near
