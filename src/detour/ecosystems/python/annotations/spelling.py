"""Write a type as the file would, so that it also runs on the project's oldest Python."""

import ast
import builtins
import re
import sys
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.types import (
    ELLIPSIS,
    EMPTY,
    NONE,
    PARAMETERS,
    TYPING_ALIASES,
    UNION,
    UNKNOWN,
    Type,
    without_none,
)
from detour.ecosystems.python.imports.modules import is_test
from detour.ecosystems.python.imports.statements import Import, is_type_checking
from detour.ecosystems.python.source import last_line, last_name

MAX_ANNOTATION = 160  # characters
_OLD_NAMES = {full: f"typing.{name}" for name, full in TYPING_ALIASES.items()}
_BUILTIN_GENERICS = ("list", "dict", "set", "frozenset", "tuple", "type")
_MIN_ALIASED = 5  # parts of a type; a simpler one may equal an alias by chance
# Checkers take these for classes. They are functions, and `|` fails on them.
_FACTORIES = re.compile(r"threading\.R?Lock|multiprocessing\.\w+|builtins\.(?:callable|any|iter)")
_ADDED_IN = {"typing.Self": (3, 11), "typing.TypeGuard": (3, 10), "typing.TypeIs": (3, 13)}


class Spelling(NamedTuple):
    text: str
    imports: tuple[Import, ...] = ()
    typing_imports: tuple[Import, ...] = ()  # those that belong under `if TYPE_CHECKING:`


class _UnspellableError(Exception):
    pass


class Style:
    """One file's habits, and the limits that the oldest Python sets on them."""

    def __init__(self, unit: Unit, oldest: tuple[int, int]) -> None:
        self.unit, self.oldest = unit, oldest
        future = unit.bindings.get("annotations", ("",))[0] == "__future__.annotations"
        self.is_lazy = future or unit.path.suffix == ".pyi"
        self._parts = [part for each in unit.annotations for part in ast.walk(each)]
        self._used = {last_name(part) for part in self._parts} | set(unit.bindings)
        self.quote = "'" if unit.source.text.count("'") > unit.source.text.count('"') else '"'

    @cached_property
    def uses_pipes(self) -> bool:
        if not self.is_lazy and self.oldest < (3, 10):
            return False
        has_pipes = any(isinstance(part, ast.BinOp) for part in self._parts)
        return has_pipes or self._used.isdisjoint({"Optional", "Union"})

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The full name of all that the file can already say."""
        unit = self.unit
        return {each: unit.resolve(each) or "" for each in (*unit.bindings, *unit.dotted)}

    def prefers_typing(self, full: str) -> bool:
        """Whether to write `typing.List` for `list`, or `typing.Iterator` for the ABC."""
        if not self.is_lazy and self.oldest < (3, 9):
            return True
        family = full.startswith("builtins.")
        heads = (part.value for part in self._parts if isinstance(part, ast.Subscript))
        if family and any(last_name(head) in _BUILTIN_GENERICS for head in heads):
            return False  # it may import `List` only for an alias, which is evaluated
        return any(
            old in _OLD_NAMES.values() and TYPING_ALIASES[old[7:]].startswith("builtins.") == family
            for old in self.meanings.values()
        )

    @cached_property
    def bare_generics(self) -> set[str]:
        """The generic classes that the file writes without arguments."""
        found = (part for each in self.unit.annotations for part in self.unit.type_of(each).walk())
        return {part.name for part in found if not part.args}

    @cached_property
    def aliases(self) -> dict[Type, str]:
        """The long types for which the file has a name, which a checker spells out."""
        found: dict[Type, str] = {}
        for full in set(self.meanings.values()):
            home, node = self.unit.codebase.definition(full) or (self.unit, None)
            meant = home.type_of(getattr(node, "value", None))
            if len(list(meant.walk())) >= _MIN_ALIASED and meant.is_known:
                found[meant] = min(full, found.get(meant, full))
        return found

    @cached_property
    def defers_imports(self) -> bool:
        return self.is_lazy and any(map(is_type_checking, self.unit.tree.body))

    def may_lack_pipe(self, whole: Type) -> bool:
        """Whether `whole | None` could raise when it is evaluated."""
        for member in whole.members:
            package, name = member.name.partition(".")[0], member.name.rpartition(".")[2]
            is_library = package not in sys.stdlib_module_names
            is_library = is_library and not self.unit.codebase.home(member.name)
            if _FACTORIES.fullmatch(member.name) or (is_library and name.islower()):
                return True
        return False

    def _quoted(self, text: str) -> str:
        other = "'" if self.quote == '"' else '"'
        return text if self.is_lazy else self.quote + text.replace(self.quote, other) + self.quote

    def spell(self, whole: Type, site: ast.AST, *, is_evaluated: bool) -> Spelling | None:
        """None if the type is partly unknown, or has a name that the file cannot reach."""
        writer = _Writer(self, site)
        try:
            text = writer.write(whole)
        except _UnspellableError:
            return None
        if writer.is_forward and is_evaluated:
            text = self._quoted(text)
        return writer.finish(text) if len(text) <= MAX_ANNOTATION else None

    def optional(self, annotation: ast.expr) -> Spelling | None:
        """An annotation as it is written, now admitting None."""
        writer, text = _Writer(self, annotation), self.unit.source.segment(annotation)
        match annotation:
            case ast.Constant(value=str(inner)) if self.uses_pipes or "|" in inner:
                return Spelling(f"{text[:-1]} | None{text[-1]}")
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[*_, last])) if (
                last_name(head) == "Union"
            ):
                at = self.unit.source.span(last)[1] - self.unit.source.span(annotation)[0]
                return Spelling(f"{text[:at]}, None{text[at:]}")
        if self.uses_pipes or isinstance(annotation, ast.BinOp):
            is_risky = self.may_lack_pipe(self.unit.type_of(annotation))
            return Spelling(self._quoted(f"{text} | None") if is_risky else f"{text} | None")
        try:
            return writer.finish(f"{writer.name('typing.Optional')}[{text}]")
        except _UnspellableError:
            return None


class _Writer:
    def __init__(self, style: Style, site: ast.AST) -> None:
        self.style, self.unit = style, style.unit
        top = [site, *self.unit.above(site)][-2]
        self.line: int = getattr(top, "lineno", 0)
        self.is_forward = False  # it cannot be evaluated where it stands
        self.imports: list[Import] = []
        self.typing_imports: list[Import] = []

    def finish(self, text: str) -> Spelling:
        return Spelling(text, tuple(self.imports), tuple(self.typing_imports))

    def write(self, whole: Type) -> str:
        if whole in (UNKNOWN, EMPTY):
            raise _UnspellableError
        if whole in (NONE, ELLIPSIS):
            return whole.name
        if whole.name.startswith("="):
            return re.sub(
                r"^(b?)'([^'\"]*)'$", rf"\1{self.style.quote}\2{self.style.quote}", whole.name[1:]
            )
        if whole.args and (alias := self.style.aliases.get(whole)):
            return self.name(alias)
        if whole.name == UNION:
            return self._union(whole)
        if whole.name == PARAMETERS:
            return f"[{self._list(whole.args)}]"
        return self._generic(whole) if whole.args else self.name(whole.name)

    def _list(self, types: tuple[Type, ...]) -> str:
        return ", ".join(map(self.write, types))

    def _union(self, whole: Type) -> str:
        if self.style.uses_pipes:
            self.is_forward |= self.style.may_lack_pipe(whole)
            return " | ".join(map(self.write, whole.args))
        if NONE in whole.args:
            return f"{self.name('typing.Optional')}[{self.write(without_none(whole))}]"
        return f"{self.name('typing.Union')}[{self._list(whole.args)}]"

    def _generic(self, whole: Type) -> str:
        if {UNKNOWN, EMPTY} & {*whole.args} and whole.name in self.style.bare_generics:
            return self.name(whole.name)
        full = whole.name
        if full in _OLD_NAMES and self.style.prefers_typing(full):
            has_old = _OLD_NAMES[full] in self.style.meanings.values()
            if has_old or full.startswith("builtins.") or not self._existing(full):
                full = _OLD_NAMES[full]
            else:
                self.is_forward |= self.style.oldest < (3, 9)
        elif full not in _OLD_NAMES and not full.startswith("typing"):
            self.is_forward |= not self.unit.codebase.home(full)  # may be generic only in a stub
        is_unit = whole == Type("builtins.tuple", (EMPTY,))
        return f"{self.name(full)}[{'()' if is_unit else self._list(whole.args)}]"

    def name(self, full: str) -> str:
        module, _, name = full.rpartition(".")
        if module == "builtins":
            if name in self.unit.bindings or not hasattr(builtins, name):
                raise _UnspellableError
            return name
        written = self._existing(full) or self._existing(_OLD_NAMES.get(full, full))
        if written:
            self.is_forward |= not self._is_bound_by_now(written.partition(".")[0])
            return written
        if self.unit.codebase.definition(module) and not self.unit.codebase.home(full):
            return f"{self.name(module)}.{name}"  # a nested class, or a member of an enum
        return self._imported(module, name)

    def _existing(self, full: str) -> str | None:
        """How the file can already say a name."""
        unit, (module, _, name) = self.unit, full.rpartition(".")
        meanings = self.style.meanings
        package = module.partition(".")[0]
        is_library = package not in sys.stdlib_module_names and not unit.codebase.home(full)
        for written, meaning in meanings.items():
            # A checker names the module that defines a class, a user the one that exports it.
            exported = meaning.startswith(f"{package}.") and meaning.endswith(f".{name}")
            if meaning == full or (is_library and exported):
                return written
            if package == "typing" and meaning == f"typing_extensions.{name}":
                return written
        if full in _ADDED_IN and self.style.oldest < _ADDED_IN[full]:
            return None
        aliases = [each for each, meaning in meanings.items() if meaning == module]
        usual = Counter(each.rpartition(".")[0] for each in unit.dotted)
        return f"{max(aliases, key=usual.__getitem__)}.{name}" if aliases else None

    def _is_bound_by_now(self, name: str) -> bool:
        binder = self.unit.bindings[name][1]
        is_deferred = any(map(is_type_checking, self.unit.above(binder)))
        return last_line(binder) < self.line and not is_deferred

    def _imported(self, module: str, name: str) -> str:
        full, unit = f"{module}.{name}", self.unit
        home = unit.codebase.home(full)
        is_own = home is not None
        is_private = not is_own and any(part.startswith("_") for part in full.split("."))
        is_taken = name in unit.bindings or hasattr(builtins, name)
        is_too_new = self.style.oldest < _ADDED_IN.get(full, (3, 0))
        if is_private or is_taken or is_too_new or module in ("", unit.module, "typing_extensions"):
            raise _UnspellableError
        if home and is_test(home.file) and not is_test(unit.file):
            raise _UnspellableError  # a test's stand-in is not what the code is for
        is_standard = module.partition(".")[0] in sys.stdlib_module_names and not is_own
        if module == "typing" or (is_standard and not self.style.defers_imports):
            self.imports.append(Import(module, name))
        else:  # never run, so it can neither fail nor close a cycle
            spelt = unit.codebase.modules.spell(unit.file, home.file) if home else None
            self.typing_imports.append(Import(spelt or module, name))
            self.is_forward = True
        return name
