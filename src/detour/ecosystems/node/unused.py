"""Imports that a tool calls unused. None of the tools counts their removal among its safe fixes."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.core.slips import is_one_slip
from detour.diagnose.tools.tsc import quoted_name
from detour.ecosystems.node import well_known
from detour.ecosystems.node.ordering import TEMPLATES, loads
from detour.ecosystems.node.project import package_of, read_package
from detour.ecosystems.node.statements import Statement, body, statements, uses, without
from detour.host.project_files import read_text
from detour.text import Message, say

_RULE = re.compile(r"TS61(?:33|92|96)|no-unused-(?:vars|imports)|noUnusedImports")
_FOR_JSX = ("React", "h", "jsx", "Fragment", "createElement")
_ABOUT_NEXT_LINE = re.compile(r"(?:@ts-(?:ignore|expect)|-next-line|-ignore\b).*\n\Z")
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
# With these the compiler keeps an unused import, or the source is run without the compiler.
_KEEPS_IMPORTS = re.compile(
    r'"(?:verbatimModuleSyntax|preserveValueImports|erasableSyntaxOnly|allowImportingTsExtensions'
    r'|rewriteRelativeImportExtensions)"\s*:\s*true|"importsNotUsedAsValues"'
)
_MAX_SETTINGS = 30


def reported(text: str, findings: Sequence[Finding]) -> dict[Finding, list[str]]:
    """The imported names that each finding may mean. Biome gives only a place."""
    meant = {}
    for statement in statements(text):
        first, last = (text.count("\n", 0, at) + 1 for at in (statement.start, statement.end))
        for finding in findings:
            if first <= finding.line <= last and _RULE.search(finding.code):
                name = quoted_name(finding.message)
                meant[finding] = [each for each in statement.names if name in ("", each)]
    return meant


def removable(
    path: Path, file: str, text: str, findings: Sequence[Finding]
) -> tuple[list[str], list[Message]]:
    """The reported names that can go, and why any others stay."""
    code = re.sub(r"(?m)^[ \t]*//.*", "", body(text))
    words = set(re.findall(r"[\w$]+", code))
    bound = {name: each for each in statements(text) for name in each.names}
    names: list[str] = []
    notes = []
    for finding, meant in reported(text, findings).items():
        is_named = bool(quoted_name(finding.message))
        for name in meant:
            slips = (w for w in sorted(words - bound.keys()) if _is_slip(name, w, code))
            if finding.tool != "tsc" and _is_mentioned(path, name, code):
                notes += [say("node.kept_mentioned", name=name, file=file)] * is_named
            elif slip := next(slips, None):
                notes.append(say("lint.kept_misspelt", name=name, file=file, slip=slip))
            elif _holds_a_place(path, text, bound[name], [*names, name]):
                notes.append(say("node.kept_place", name=name, file=file))
            else:
                names.append(name)
    return names, notes


def _is_mentioned(path: Path, name: str, code: str) -> bool:
    """A linter does not see into JSX, a template or a JSDoc type unless it is set up to."""
    if path.suffix in TEMPLATES:  # as `<my-card>` or `$store`
        return name.lower() in code.lower().replace("-", "")
    return bool(uses(name).search(code) or (name in _FOR_JSX and re.search("</|/>", code)))


def _is_slip(name: str, word: str, code: str) -> bool:
    """Whether `word` is nearly `name`, and is used without being declared."""
    if not is_one_slip(name, word) or not uses(word).search(code):
        return False
    spelt = re.escape(word)
    declared = rf"\b(?:const|let|var|function|class|interface|type|enum) {spelt}(?![\w$])"
    return not re.search(rf"{declared}|(?<![\w$]){spelt}\??:", code)


def _holds_a_place(path: Path, text: str, statement: Statement, going: list[str]) -> bool:
    """Without it, a suppression would cover another line, or a module would become a script."""
    if not statement.names.keys() <= set(going):
        return False
    is_module = re.search(r"(?m)^\W?\s*(?:import|export)\b(?![(.])", without(text, going))
    above = text[max(0, statement.start - 300) : statement.start]
    return bool(_ABOUT_NEXT_LINE.search(above)) or not (
        is_module or path.suffix in (".mjs", ".mts")
    )


def no_longer_loaded(path: Path, before: bytes, after: bytes) -> Iterator[str]:
    """The modules that a script stops loading, unless that surely changes nothing."""
    still = {name.removeprefix("node:") for name in loads(after)}
    for name, is_bare in loads(before).items():
        is_built_in = name.startswith("node:") or name.partition("/")[0] in well_known.BUILT_IN
        if name in still or is_built_in:
            continue
        is_import = any(each.module == name for each in statements(before.decode()))
        if is_bare or not (_says_it_is_pure(path, name) or (is_import and _drops_imports(path))):
            yield name


def _says_it_is_pure(importer: Path, module: str) -> bool:
    if not (package := package_of(module)):
        return False
    manifests = (read_package(up / "node_modules" / package) for up in importer.parents)
    return next(filter(None, manifests), {}).get("sideEffects") is False


def _drops_imports(path: Path) -> bool:
    """Whether the project's TypeScript leaves an unused import out of what it emits."""
    nearest = (found for up in path.parents if (found := sorted(up.glob("tsconfig*.json"))))
    files = next(nearest, []) if path.suffix in _TYPESCRIPT else []
    for file in files:  # they may hold comments, so they are searched and not parsed
        text = read_text(file)
        if _KEEPS_IMPORTS.search(text) or len(files) > _MAX_SETTINGS:
            return False
        extended = "".join(re.findall(r'"extends"\s*:\s*("[^"]*"|\[[^\]]*\])', text))
        for name in re.findall(r'"([^"]+)"', extended):
            folders = [file.parent, *(up / "node_modules" for up in file.parents)]
            places = (
                f"{up / name}{end}" for up in folders for end in ("", ".json", "/tsconfig.json")
            )
            if not (base := next(filter(os.path.isfile, places), None)):
                return False
            files += {Path(os.path.realpath(base))} - set(files)
    return bool(files)
