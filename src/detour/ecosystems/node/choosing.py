"""Of the imports that TypeScript offers for a name, the one that must be meant, if there is one.

Each is tried in memory. The compiler says which are the same thing, and which fit their uses.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.slips import is_one_slip
from detour.diagnose.tools.tsc import NO_NAME, UNUSED, quoted_name
from detour.ecosystems.node.compiler import Compiler, Error
from detour.ecosystems.node.habits import Habits, is_built_in, is_own, target
from detour.ecosystems.node.project import package_of
from detour.ecosystems.node.statements import (
    Statement,
    binding,
    body,
    statements,
    uses,
    well_formed,
)
from detour.git.calls import git
from detour.text import say

MAX_TRIED = 12  # imports for one name
_ONLY_A_TYPE = "TS1361"
# What has to stay above the imports: `#!`, directives, pragmas, and comments that stand apart.
_HEAD = re.compile(
    r"""(?x)(?: (?:\#!|['"]use\ |///|//\ *@).*\n | /\*\*?\ *@[^*]*\*/\s*\n
      | (?:(?://.*\n|(?!))++ | /\*(?s:(?!\*/).|(?!))*+\*/\r?\n) \r?\n | \r?\n |(?!))*+"""
)
_TESTS = re.compile(r"(?:^|/)(?:tests?|__tests__|__mocks__|fixtures?)(?:/|$)|\.(?:test|spec)\b")


class Offer(NamedTuple):
    text: str  # of the file, with the import
    statement: Statement
    target: str

    def holds(self, error: Error) -> bool:
        return self.statement.start <= error.start < self.statement.end


class Thing(NamedTuple):
    """What several offers may all bring."""

    spellings: list[Offer]  # the best first
    misfits: list[Error]  # new errors on the lines that use it, or on its import
    new: list[Error]  # anywhere in the file

    @property
    def errors(self) -> int:
        return len(self.new)

    @property
    def family(self) -> str:
        """As `fs` is to `fs/promises`."""
        target = self.spellings[0].target
        return target if is_own(self.module) else package_of(target) or target

    @property
    def module(self) -> str:
        return self.spellings[0].statement.module

    def is_among(self, targets: "Counter[str] | set[str]") -> bool:
        return any(each.target in targets for each in self.spellings)


class Question:
    """One missing name in one file."""

    def __init__(
        self, compiler: Compiler, habits: Habits, file: str, errors: list[Error], name: str
    ) -> None:
        self.compiler, self.habits, self.file, self.name = compiler, habits, file, name
        self.path, self.text, self.errors = compiler.path, compiler.text, errors
        self.uses = [e for e in errors if e.code in NO_NAME and quoted_name(e.message) == name]
        self.in_file = {target(self.path, each.module) for each in statements(self.text)}
        self.for_name, self.for_any = habits.sources(name), habits.sources()

    def answer(self, committed: str) -> Offer:
        """`committed` is the file as git has it. Raises `DetourError`, saying why there is none."""
        offers = self._offers(self.uses[0]) or self._as_elsewhere()
        earlier = binding(committed, self.name)
        if known := [
            e for e in offers if earlier and e.target == target(self.path, earlier.module)
        ]:
            return self._fitting(self._things(known))[0].spellings[0]
        if not offers:
            raise self._out_of_scope() or self._decline("node.not_offered")
        offers = self._unignored(offers)
        if len(offers) > MAX_TRIED:
            raise self._decline("imports.tie", [each.statement.module for each in offers])
        things = self._likeliest(self._fitting(self._things(offers)))
        if len(things) > 1:
            raise self._decline("imports.tie", [thing.module for thing in things])
        if namesake := self._out_of_scope():
            raise namesake
        if self._may_be_a_variable(things[0]):
            raise self._decline("node.or_variable", [things[0].module])
        if meant := self._slip_for(things[0]):
            raise self._decline("imports.misspelt", meant=meant)
        return things[0].spellings[0]

    def _decline(self, key: str, modules: Sequence[str] = (), **more: str) -> DetourError:
        line = self.text.count("\n", 0, self.uses[0].start) + 1
        options = [f'"{module}"' for module in modules[:5]]
        return DetourError(
            say(key, file=self.file, line=line, name=self.name, options=options, **more)
        )

    def _out_of_scope(self) -> DetourError | None:
        """A variable of that name in the file is a likelier meaning than any import."""
        declared = re.search(rf"\b(?:const|let) {re.escape(self.name)} *[=:;]", self.text)
        if not declared:
            return None
        at = self.text.count("\n", 0, declared.start()) + 1
        return self._decline("node.out_of_scope", declared=str(at))

    def _offers(self, use: Error) -> list[Offer]:
        """One for each module, the best spelling first. Fixes that touch the code are dropped."""
        self.compiler.show(self.path, self.text)
        offers: dict[str, Offer] = {}
        code, names = body(self.text).split(), _bound(self.text) | {self.name}
        found = [
            Offer(text, statement, target(self.path, statement.module))
            for text in (well_formed(each, self.name) for each in self.compiler.fixes(use))
            if (statement := binding(text, self.name))
            and (body(text).split(), _bound(text)) == (code, names)
        ]
        for offer in sorted(filter(self._is_within_reach, found), key=self._rank):
            offers.setdefault(offer.target, offer)
        return list(offers.values())

    def _as_elsewhere(self) -> list[Offer]:
        """TypeScript cannot know that this project calls picocolors `pc`. Its other files do."""
        ends = [self.text.find("\n", each.end) + 1 for each in statements(self.text)]
        at = max(ends, default=head.end() if (head := _HEAD.match(self.text)) else 0)
        ending, offers = "\r\n" if "\r\n" in self.text else "\n", dict[str, Offer]()
        for other, words in self.habits.naming(self.name, self.path):
            module = f"{other.quote}{other.module}{other.quote}{';' * other.has_semicolon}"
            line = f"import {words} from {module}"
            text = self.text[:at] + line + ending * (1 if ends else 2) + self.text[at:]
            if statement := binding(text, self.name):
                offer = Offer(text, statement, target(self.path, other.module))
                offers.setdefault(offer.target, offer)
        itself = target(self.path, f"./{self.path.name}")
        return [e for e in offers.values() if e.target != itself and self._is_within_reach(e)]

    def _is_within_reach(self, offer: Offer) -> bool:
        module = offer.statement.module
        if offer.target in self.in_file:
            return True
        if is_own(module) and _TESTS.search(module) and not _TESTS.search(self.file):
            return False
        # `describe` wants its runner's types, and a path out of the package wants its name.
        is_outside = module.startswith(".") and not Path(offer.target).is_relative_to(
            self.compiler.root
        )
        is_odd = is_outside or module == "node:test" or "node_modules/" in module
        return not is_odd or offer.target in self.for_any

    def _unignored(self, offers: list[Offer]) -> list[Offer]:
        """A build's output exports all that its source does, and is in nobody else's checkout."""

        def is_ignored(offer: Offer) -> bool:
            is_new = offer.statement.module.startswith(".") and offer.target not in self.for_any
            return is_new and git(self.path.parent, "check-ignore", "-q", offer.target).ok

        if not (kept := [each for each in offers if not is_ignored(each)]):
            raise self._decline("node.only_ignored", [each.statement.module for each in offers])
        return kept

    def _rank(self, offer: Offer) -> tuple[object, ...]:
        module = offer.statement.module
        has_prefix = module.startswith("node:")
        return (
            offer.target not in self.in_file,
            self.path.is_relative_to(offer.target),  # an index above the file would load it in turn
            -self.for_name[offer.target],
            offer.target.count("/") if is_built_in(module) else 0,
            len(list(statements(offer.text))),  # joining a statement adds none
            is_built_in(module) and has_prefix != self.habits.writes_node_prefix,
        )

    def _things(self, offers: list[Offer]) -> list[Thing]:
        things: dict[object, Thing] = {}
        for offer in offers:
            self.compiler.show(self.path, offer.text)
            place = self._moved(self.uses[0].start, offer)
            same = len(offers) > 1 and self.compiler.definition(place)
            if known := things.get(same):
                known.spellings.append(offer)
            else:
                things[same or offer.target] = self._tried(offer)
        return list(things.values())

    def _moved(self, at: int, offer: Offer) -> int:
        return at + (len(offer.text) - len(self.text)) * (offer.text[:at] != self.text[:at])

    def _tried(self, offer: Offer) -> Thing:
        new = self._new_errors(offer.text)
        # The first use was a type's, so the import is of a type. A later use needs the value.
        as_value = {error.start for error in new if error.code == _ONLY_A_TYPE}
        for use in [each for each in self.uses if self._moved(each.start, offer) in as_value][:1]:
            offer = next((each for each in self._offers(use) if each.target == offer.target), offer)
            new = self._new_errors(offer.text)
        places = (self._moved(use.start, offer) for use in self.uses)
        lines = {offer.text.count("\n", 0, at) for at in places}
        misfits = [e for e in new if offer.holds(e) or offer.text.count("\n", 0, e.start) in lines]
        return Thing([offer], misfits, new)

    def _new_errors(self, text: str) -> list[Error]:
        self.compiler.show(self.path, text)
        known = Counter((e.code, e.message) for e in self.errors if e not in self.uses)
        new = []
        for error in self.compiler.errors():
            known[error.code, error.message] -= 1
            is_another_name = error.code in NO_NAME and quoted_name(error.message) != self.name
            if known[error.code, error.message] < 0 and not is_another_name:
                new += [error] * (error.code not in UNUSED)
        return new

    def _fitting(self, things: list[Thing]) -> list[Thing]:
        """A stranger that fits is no answer while what the project means by the name does not."""
        fewest = min((thing.errors for thing in things if not thing.misfits), default=0)
        fitting = [thing for thing in things if not thing.misfits and thing.errors == fewest]
        meant = [e for e in things if e.is_among(self.for_name) or is_own(e.module)]
        if not fitting or (
            meant and {e.family for e in meant}.isdisjoint(e.family for e in fitting)
        ):
            wrong = (meant or things)[0]
            error = (wrong.misfits or wrong.new)[0].message.partition("\n")[0][:200]
            raise self._out_of_scope() or self._decline("node.misfit", [wrong.module], error=error)
        # Where the import itself is at fault, nothing was learnt about the thing.
        untried = [e for e in things if any(map(e.spellings[0].holds, e.misfits))]
        if untried:
            raise self._decline("imports.tie", [thing.module for thing in (*untried, *fitting)])
        return fitting

    def _likeliest(self, things: list[Thing]) -> list[Thing]:
        """A package rivals the name's usual source only if the file uses it and not that."""
        own = [thing for thing in things if is_own(thing.module)]
        usual = [thing for thing in things if thing.is_among(self.for_name)]
        if any(thing.is_among(self.in_file) for thing in usual):
            return [thing for thing in things if thing in usual or thing in own]
        if usual:
            return [e for e in things if e in usual or e in own or e.is_among(self.in_file)]
        return [e for e in things if e in own or e.is_among(self.for_any)] or things

    def _may_be_a_variable(self, thing: Thing) -> bool:
        """Node and the packages export `path`, `url`, `version` and many other everyday words."""
        if is_own(thing.module) or not re.fullmatch("[a-z]+", self.name):
            return False
        following = {self.text[use.start + len(self.name) :][:1] for use in self.uses}
        is_whole = self.name in thing.spellings[0].statement.whole
        is_familiar = thing.is_among(self.for_name) or thing.is_among(self.in_file)
        if following & set("(<`") or (is_familiar and not is_whole):
            return False
        return "." not in following or (is_built_in(thing.module) and not is_whole)

    def _slip_for(self, thing: Thing) -> str | None:
        """A name in scope that is one letter away, and that fits every use as well."""
        said = (re.findall(r"'([\w$]+)'", use.message)[1:2] for use in self.uses)
        near: set[str] = {name for names in said for name in names if is_one_slip(name, self.name)}
        for name in sorted(each for each in near if uses(each).search(self.text)):
            renamed = self.text
            for use in sorted(self.uses, key=lambda each: -each.start):
                renamed = renamed[: use.start] + name + renamed[use.start + len(self.name) :]
            self.compiler.show(self.path, renamed)
            if len(self.compiler.errors()) <= len(self.errors) - len(self.uses) + thing.errors:
                return name
        return None


def _bound(text: str) -> set[str]:
    return {name for statement in statements(text) for name in statement.names}
