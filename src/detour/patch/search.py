"""Find where rows fit. Each distinct line becomes one character, so `str.find` does the search."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice, pairwise

from detour.patch.fit import Fit, Slips, align, fit_at, loose
from detour.patch.model import ADD, KEEP, REMOVE, Rows, solid

MAX_CANDIDATES = 50  # with more look-alikes than this, a hunk is ambiguous without further study
MAX_GAPS = 50  # a hunk with more lines of context is not searched for an omitted one
MAX_HALVES = 500  # nor is one whose text on both sides of a gap is this common


class _Spelling:
    def __init__(self, lines: list[str]) -> None:
        self.codes = {line: chr(code) for code, line in enumerate(dict.fromkeys(lines), 1)}
        self.text = "".join(map(self.codes.__getitem__, lines))

    def spell(self, lines: Iterable[str]) -> str:
        return "".join(self.codes.get(line, "\0") for line in lines)

    def find(self, word: str, start: int, end: int) -> Iterator[int]:
        at = self.text.find(word, start, end)
        while at >= 0:
            yield at
            at = self.text.find(word, at + 1, end)


class Index:
    """A file's lines, ready to search. Each table is built only when a hunk needs it."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.whole = range(len(lines))
        self.blocks: dict[int, range] = {}  # by their first line, as `scopes` finds them

    @cached_property
    def keys(self) -> list[str]:
        return list(map(loose, self.lines))

    @cached_property
    def _filled(self) -> list[int]:
        return [at for at, key in enumerate(self.keys) if key]

    @cached_property
    def _exact(self) -> _Spelling:
        return _Spelling(self.lines)

    @cached_property
    def _loose(self) -> _Spelling:
        return _Spelling(list(filter(None, self.keys)))

    @cached_property
    def _text(self) -> tuple[str, list[int]]:
        """The keys as one text, and where each starts."""
        return "\n".join(self.keys), [0, *accumulate(len(key) + 1 for key in self.keys)]

    def holding(self, part: str, start: int) -> Iterator[int]:
        """The lines from `start` whose key holds this text."""
        text, offsets = self._text
        while start < len(self.lines) and (found := text.find(part, offsets[start])) >= 0:
            start = bisect_right(offsets, found)
            yield start - 1

    def stands(self, texts: list[str], at: int | None) -> bool:
        if at is None or not 0 <= at <= len(self.lines):
            return False
        return self.lines[at : at + len(texts)] == texts

    def places_of(self, text: str, start: int = 0) -> list[int]:
        """The first lines from `start` that loosely equal this one."""
        word = self._loose.spell([loose(text)])
        found = self._loose.find(word, bisect_left(self._filled, start), len(self._filled))
        return [self._filled[at] for at in islice(found, MAX_CANDIDATES)]

    def fits(self, rows: Rows, span: range) -> list[Fit]:
        """Every fit within `span` at the first level that has any."""
        if not solid(rows, KEEP + REMOVE):
            return []
        word = self._exact.spell(row.text for row in rows if row.op != ADD)
        if exact := list(islice(self._exact.find(word, span.start, span.stop), MAX_CANDIDATES)):
            return [fit_at(rows, at) for at in exact]
        word = self._loose.spell(loose(row.text) for row in solid(rows, KEEP + REMOVE))
        start, end = (bisect_left(self._filled, at) for at in (span.start, span.stop))
        whole = (self._filled[at : at + len(word)] for at in self._loose.find(word, start, end))
        return self._best(rows, whole, Slips.NONE) or self._best(
            rows, self._with_omission(rows, word, start, end), Slips.OMISSION
        )

    def _best(self, rows: Rows, places: Iterable[list[int]], slip: Slips) -> list[Fit]:
        studied = list(islice(places, MAX_CANDIDATES))
        aligned = (align(rows, self.lines, each) for each in studied)
        fits = [fit._replace(slips=fit.slips | slip) for fit in aligned if fit]
        if len(studied) == MAX_CANDIDATES:  # one not studied may be as good: never name a winner
            return fits if len(fits) > 1 else []
        level = min((fit.slips.level for fit in fits), default=0)
        best = [fit for fit in fits if fit.slips.level == level]
        return list({fit.changes or fit.start: fit for fit in best}.values())

    def _with_omission(self, rows: Rows, word: str, start: int, end: int) -> list[list[int]]:
        """Places where the file has one more line, between two lines of context."""
        text = self._loose.text
        cuts = list(_quiet_gaps(rows))
        if len(cuts) > MAX_GAPS or "\0" in word:
            return []
        places = []
        for cut in cuts:
            head, tail = word[:cut], word[cut:]
            heads = self._loose.find(head, start, max(end - len(tail) - 1, 0))
            tails = (at - cut - 1 for at in self._loose.find(tail, start + cut + 1, end))
            halves = [list(islice(found, MAX_HALVES)) for found in (heads, tails)]
            if len(rarer := min(halves, key=len)) == MAX_HALVES:
                return []
            for at in rarer:
                if text.startswith(head, at) and text.startswith(tail, at + cut + 1):
                    lines = self._filled[at : at + len(word) + 1]
                    places.append(lines[:cut] + lines[cut + 1 :])
        return places


def _quiet_gaps(rows: Rows) -> Iterator[int]:
    """After how many old lines there is a gap that no change touches."""
    marks = [at for at, row in enumerate(rows) if row.op != ADD and not row.blank]
    for cut, (above, below) in enumerate(pairwise(marks), 1):
        if all(row.op == KEEP for row in rows[above : below + 1]):
            yield cut
