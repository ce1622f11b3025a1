"""Carry added lines over to the file's indentation, when the edit's differs in one steady way."""

from collections.abc import Callable

from detour.patch.model import ADD, Rows

_TAB_WIDTHS = (4, 2, 8, 3)
Pairs = set[tuple[str, str]]  # an indentation as the edit has it, and as the file does
Rule = Callable[[str], str | None]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def reindent(rows: Rows, pairs: Pairs) -> Rows | None:
    """None unless the rules that explain every pair agree on every added line."""
    needed = {indent_of(row.text) for row in rows if row.op == ADD and not row.blank}
    outcomes = [
        {indent: rule(indent) for indent in needed}
        for rule in _rules(pairs, needed)
        if all(rule(said) == real for said, real in pairs)
    ]
    if not outcomes or any(each != outcomes[0] or None in each.values() for each in outcomes):
        return None
    return tuple(
        row._replace(text=f"{outcomes[0][indent_of(row.text)]}{row.text.lstrip()}")
        if row.op == ADD and not row.blank
        else row
        for row in rows
    )


def _rules(pairs: Pairs, needed: set[str]) -> list[Rule]:
    said, real = min(pairs, key=lambda pair: len(pair[0]))
    edit_tabs = any("\t" in indent for indent in (*needed, *(each for each, _ in pairs)))
    file_tabs = any("\t" in indent for _, indent in pairs)
    spaced = any(indent.startswith(" ") for indent in (*needed, *(a + b for a, b in pairs)))
    if edit_tabs == file_tabs or not (spaced or edit_tabs):
        return [_shift(said, real)]
    if all(len(a.expandtabs(4)) == len(b.expandtabs(4)) for a, b in pairs):
        return [_convert(4, 0, file_tabs)]
    offsets = {
        size: len(real.expandtabs(size)) - len(said.expandtabs(size)) for size in _TAB_WIDTHS
    }
    return [_convert(size, by, file_tabs) for size, by in offsets.items() if by % size == 0]


def _shift(said: str, real: str) -> Rule:
    if len(real) >= len(said):
        return lambda indent: real[: len(real) - len(said)] + indent
    extra = said[: len(said) - len(real)]
    return lambda indent: indent.removeprefix(extra) if indent.startswith(extra) else None


def _convert(tab_width: int, offset: int, to_tabs: bool) -> Rule:
    def rule(indent: str) -> str | None:
        width = len(indent.expandtabs(tab_width)) + offset
        if width < 0:
            return None
        return "\t" * (width // tab_width) + " " * (width % tab_width) if to_tabs else " " * width

    return rule
