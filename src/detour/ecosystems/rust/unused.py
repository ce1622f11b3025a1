"""Whether code that this build left out may need what it calls unused."""

import os
import re
import tempfile
from functools import cached_property
from pathlib import Path

from detour.ecosystems.rust.cargo import Cargo, Diagnostic, Span, Target
from detour.ecosystems.rust.source import STANDARD, Binding, bindings
from detour.fix.proposal import Situation
from detour.host.files import read_if_present
from detour.text import Message, say

_FOR_TESTS = rb"\bcfg\(test\)"
_FOR_OTHER_BUILDS = rb"\bcfg(?:\((?!test\))|_attr\(|_\w+!)"
_SWITCH = rb"(#\[cfg[^\n]*\])\s*(?:#\[[^\n]*\]\s*)*(?:pub\S* )?mod \w+;"
_SOMETIMES_NO_STD = rb"#!\[cfg_attr\([^\]]*\bno_std\b|#\[cfg\([^\]]*\]\s*extern crate std\b"
_NO_TRAIT = b"E0404"


class Unused:
    def __init__(self, situation: Situation, cargo: Cargo) -> None:
        self._situation, self._cargo = situation, cargo
        self._test_builds: dict[Target, list[Diagnostic]] = {}

    @cached_property
    def _sources(self) -> dict[Path, bytes]:
        names = (name for name in self._situation.worktree.names if name.endswith(".rs"))
        paths = (self._situation.root / name for name in names)
        return {path: read_if_present(path) or b"" for path in paths}

    def objection(self, diagnostic: Diagnostic, data: bytes) -> Message | None:
        """Why the imports of this diagnostic must stay."""
        everything = list(bindings(data))
        for span in diagnostic.spans:
            inside = [
                each for each in everything if span.start < each.end and each.start < span.end
            ]
            name, file = (
                os.fsdecode(data[span.start : span.end]),
                self._situation.relative(span.path),
            )
            if not inside or any(each.is_public for each in inside):
                return say("toolchains.kept_export", name=name, file=file)
            if any("::" not in each.path for each in inside):  # it may be there to be linked
                return say("toolchains.kept_crate", name=name, file=file)
            if any(self._may_be_needed(diagnostic, span, each, data) for each in inside):
                return say("toolchains.kept_cfg", name=name, file=file)
        return None

    def _may_be_needed(self, diagnostic: Diagnostic, span: Span, old: Binding, data: bytes) -> bool:
        name = re.escape(os.fsencode(old.name))
        own = data[: old.start] + data[old.end :]
        if re.search(rb"//[/!].*\[`?%s\b" % name, own):  # a link in the documentation
            return True
        below = self._below(span.path, diagnostic.target)
        reaches = re.compile(rb"\b(?:super|crate)::[^;]*?(?:\*|\b%s\b)" % name).search
        heirs = list(filter(reaches, below))
        # Without `std`, a trait may supply methods that a type now has itself, as for `f64`.
        root = self._sources.get(diagnostic.target.root.resolve(), b"")
        if re.search(_SOMETIMES_NO_STD, root) and self._may_be_a_trait(old):
            return True
        # What switches an heir on may be in a module between the two.
        switches = [each for text in below if heirs for each in re.findall(_SWITCH, text)]
        scope = b"\n".join([own, *heirs, *switches])
        has_others = re.search(_FOR_OTHER_BUILDS, scope)
        has_tests = re.search(_FOR_TESTS + rb"|#\[(?:\w+::)?test\b", scope)
        if not has_others and (not has_tests or diagnostic.target.kind in ("test", "bench")):
            return False
        code = re.sub(rb"(?m)^\s*//.*", b"", scope)
        if not re.search(rb"\b%s\b" % name, code) and not self._may_be_a_trait(old):
            return False
        return bool(has_others) or not self._tests_agree(diagnostic.target, span)

    def _below(self, file: Path, target: Target) -> list[bytes]:
        """The modules that a file's private import is visible to."""
        is_top = file == target.root.resolve() or file.name == "mod.rs"
        folder = file.parent if is_top else file.with_suffix("")
        return [data for p, data in self._sources.items() if p != file and p.is_relative_to(folder)]

    def _may_be_a_trait(self, old: Binding) -> bool:
        """Its methods are used without its name."""
        crate, last = old.path.partition("::")[0], old.path.rpartition("::")[2]
        if last == "*" or old.name == "_":
            return True
        if last.islower():
            return False
        if crate in STANDARD:
            probe = f"extern crate alloc; fn probe<T: {old.path}>() {{}}".encode()
            rustc = self._cargo.tool._replace(argv=("rustc",))
            with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
                args = (
                    "--edition=2018",
                    "--crate-type=lib",
                    "--emit=metadata",
                    "--out-dir",
                    scratch,
                )
                return _NO_TRAIT not in rustc.run(*args, "-", stdin=probe, statuses=(0, 1)).stderr
        defined = re.compile(rb"\b(struct|enum|type|const|static|trait) %s\b" % os.fsencode(last))
        sorts = {sort for data in self._sources.values() for sort in defined.findall(data)}
        return crate not in ("crate", "super", "self") or not sorts or b"trait" in sorts

    def _tests_agree(self, target: Target, span: Span) -> bool:
        if target not in self._test_builds:
            self._test_builds[target] = self._cargo.in_test_build(target)
        found = self._test_builds[target]
        unused = (s[:3] for each in found if each.code == "unused_imports" for s in each.spans)
        return not any(each.is_fatal for each in found) and span[:3] in unused


def is_near_a_condition(data: bytes, at: int) -> bool:
    """Whether the rest of the block that holds this place has code for another build."""
    first, *lines = data[data.rfind(b"\n", 0, at) + 1 :].splitlines()
    depth = len(first) - len(first.lstrip())
    is_a_parameter = b"let " not in first
    for line in lines:
        if re.search(rb"\bcfg(?:\(|_\w+[(!])", line):
            return True
        indent = len(line) - len(line.lstrip())
        if line.strip().startswith(b"}") and indent < depth + (is_a_parameter and b"fn " in first):
            break
    return False
