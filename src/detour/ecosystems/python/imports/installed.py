"""Ask the interpreter that failed about the standard library and installed packages."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.imports.scopes import Use
from detour.ecosystems.python.imports.statements import Import
from detour.host.project_files import read_text

TIMEOUT = 30.0
_REQUIREMENT = r"""(?mx)
    (?: ^[ \t]*+ | ["'] ) ( [a-z]\w*+ )
    (?= [ ]?[<>~!;\[] | == | [ ]=[ ]["'{][\d^~*>v] | ["'][,\]] | \r?$ )
"""
Kind = Literal["module", "callable", "value"]


class Question(NamedTuple):
    item: Import
    uses: Sequence[Use] = ()
    guess: bool = False  # nobody wrote this import, so the module must really offer the name
    search: bool = False  # look in the package's public submodules too


class Answer(NamedTuple):
    # "absent": the module does not load. "unnamed": it lacks the name. "unfit": wrong for a use.
    state: Literal["found", "absent", "unnamed", "unfit"]
    module: str = ""  # where a search found it
    identity: object = None  # equal for two ways to import the same thing
    kind: Kind = "value"
    needs: Sequence[str] = ()  # submodules that uses reach into; "" for the module itself
    missing: Sequence[str] = ()  # attributes that are used and not there


def ask(environment: Environment, questions: Sequence[Question]) -> list[Answer]:
    if not questions:
        return []
    script = Path(__file__).with_name("inspector.py").read_text(encoding="utf-8")
    given = [
        {
            "module": each.item.module,
            "name": each.item.name,
            "standard": each.item.is_standard,
            "guess": each.guess,
            "search": each.search,
            "uses": [_plain(use) for use in {use[2:]: use for use in each.uses}.values()],
        }
        for each in questions
    ]
    # On its own, because its `__future__` import has to come first.
    answers = environment.probe(f"exec(compile({script!r}, 'inspector', 'exec'))", given, TIMEOUT)
    if not isinstance(answers, list) or len(answers) != len(questions):
        return [Answer("absent")] * len(questions)
    return [Answer(**answer) for answer in answers]


def _plain(use: Use) -> dict[str, object]:
    return {key: value for key, value in use._asdict().items() if key != "scope"}


def declared_packages(project: Path) -> list[str]:
    """What the project's requirements are probably imported as. The interpreter will know."""
    files = (project / name for name in ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile"))
    listed = (*project.glob("*requirements*.txt"), *project.glob("requirements/*.txt"))
    text = "\n".join(map(read_text, (*files, *sorted(listed)))).lower().replace("-", "_")
    words = re.findall(_REQUIREMENT, text)
    names = (name for word in words for name in (word, re.sub(r"^py(?:thon_)?", "", word)))
    return [name for name in dict.fromkeys(names) if name and not Import(name).is_standard]
