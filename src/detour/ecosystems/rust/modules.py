"""Advice: the name is in the crate's files, and rustc cannot see it from where it is used."""

import re
from collections.abc import Iterator
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.rust import manifests
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.host.project_files import read_text
from detour.text import Message, say

_UNSEEN = ("E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0599")
_ITEM = r"(?:fn|struct|enum|trait|type|const|static)"
_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_ROOTS = ("bin", "tests", "examples", "benches")
_ONE_TOO_FEW = "enum takes 2 generic arguments but 1 "
_ALIAS = r"(?m)^pub\S* type Result<\w+(?:, \w+ = .*)?> = "
_TRAIT = r"(?m)^pub trait (\w+)(.*(?:\n(?:[ \t{w].*)?$)*)"
_MAX_READ = 2_000


def hints(situation: Situation) -> Iterator[Message | None]:
    errors = [each for each in situation.findings if each.code in _UNSEEN]
    yield _undeclared(situation, errors) if errors else None
    yield _own_alias(situation)
    yield next(filter(None, (_for_example(situation, each) for each in errors)), None)


def _names(error: Finding) -> list[str]:
    """Those in its first quotation, which is what rustc lacks."""
    return "".join(re.findall(r"`([\w:]+)`", error.message)[:1]).split("::")


def _parent(file: Path) -> tuple[Path, str] | None:
    """The file that would declare this one, and by what name. None for the root of a crate."""
    if file.name in _ROOTS or file.parent.name in _FOLDERS_OF_ROOTS:
        return None
    module = file.parent if file.name == "mod.rs" else file.with_suffix("")
    folder = module.parent
    places = (*(folder / name for name in (*_ROOTS, "mod.rs")), folder.with_suffix(".rs"))
    return next(((each, module.name) for each in places if each.is_file()), None)


def _undeclared(situation: Situation, errors: list[Finding]) -> Message | None:
    names = "|".join({name for each in errors for name in _names(each) if name})
    files = [situation.root / each for each in situation.worktree.names if each.endswith(".rs")]
    texts = {file: read_text(file) for file in files[:_MAX_READ]}
    defines = re.compile(rf"\b{_ITEM} ({names})\b").search
    for file, text in texts.items() if names else ():
        is_named = (file.parent.name if file.name == "mod.rs" else file.stem) in names.split("|")
        if not ((found := defines(text)) or is_named) or not (above := _parent(file)):
            continue
        parent, module = above
        if not found and not any(_is_in_crate_of(situation, each, file) for each in errors):
            continue
        # `#[path]`, `include!` or a macro may bring it in, from any file of that folder.
        mentions = re.compile(
            rf"\bmod (?:r#)?{re.escape(module)}\b|{re.escape(file.name)}\"|automod"
        )
        near = (each for path, each in texts.items() if parent.parent in path.parents)
        if not any(map(mentions.search, near)) and f"`mod {module}" not in printed(situation):
            where = {"file": situation.relative(file), "parent": situation.relative(parent)}
            return say(
                "toolchains.undeclared", name=found[1] if found else module, module=module, **where
            )
    return None


def _is_in_crate_of(situation: Situation, error: Finding, file: Path) -> bool:
    user = situation.locate(error.path)
    return user is not None and _root(user) == _root(file)


def _root(file: Path) -> Path:
    while above := _parent(file):
        file = above[0]
    return file


def _own_alias(situation: Situation) -> Message | None:
    """For a bare `Result<T>`, rustc advises a second argument, and not the crate's own alias."""
    errors = (each for each in situation.findings if each.message.startswith(_ONE_TOO_FEW))
    for error, file in ((each, situation.locate(each.path)) for each in errors):
        if not file or not re.search(r"(?<![\w:])Result<", _line(file, error)):
            continue
        if re.search(r"\b(?:use [^;]*|type |enum )\bResult\b", read_text(file)):
            continue
        root = _root(file)
        names = (each for each in situation.worktree.names if each.endswith(".rs"))
        paths = [situation.root / each for each in names][:_MAX_READ]
        own = (each for each in paths if root.parent in each.parents and _root(each) == root)
        if len(aliases := [each for each in own if re.search(_ALIAS, read_text(each))]) == 1:
            return say("toolchains.own_result", file=situation.relative(aliases[0]))
    return None


def _line(file: Path, error: Finding) -> str:
    return "".join(read_text(file).splitlines()[error.line - 1 : error.line]).lstrip()


def _for_example(situation: Situation, error: Finding) -> Message | None:
    """An example in the documentation is a crate of its own, and rustc offers it no import."""
    file, name = situation.locate(error.path), _names(error)[0]
    if not file or not name or "help: consider importing" in printed(situation):
        return None
    text = read_text(file)
    line = _line(file, error)
    if error.code == "E0599":  # a method, which comes with its trait
        traits = [
            trait for trait, body in re.findall(_TRAIT, text) if re.search(rf"\bfn {name}\b", body)
        ]
        if len(traits) != 1 or re.search(rf"(?m)^ *//[/!].*\buse .*(?:\b{traits[0]}\b|\*)", text):
            return None
        name = traits[0]
    is_public = re.search(rf"(?m)^pub (?:\w+ )*{_ITEM} {name}\b", text)
    package = manifests.above(file, situation.root, "package")
    if not (line.startswith(("///", "//!")) and is_public and package):
        return None
    path = [name]
    while above := _parent(file):
        file, module = above
        if re.search(rf"(?m)^pub use [^;]*\b{module}::[^;]*\b{name}\b(?! as)", read_text(file)):
            path = [name]
        elif re.search(rf"(?m)^pub mod {module};", read_text(file)):
            path.insert(0, module)
        else:
            return None
    crate = str(package.get("lib", "name") or package.get("package", "name")).replace("-", "_")
    statement = f"use {'::'.join((crate, *path))};"
    return say("toolchains.example", statement=statement) if file.name == "lib.rs" else None
