"""One reader per tool: `read(out: Transcript) -> Iterator[Clue]`, listed in `screen.CUES`.

A pattern is matched from the start of a line, because text that is merely quoted (in a source
excerpt, an assertion, a diff or a grep hit) always has something in front of it.
"""
