import ast
import random
from pathlib import Path

import pytest

from detour.ecosystems.python.source import MAX_SOURCE, Source, SourceError, Splice

PATH = Path("app.py")
TEXT = 'é = "ü"; name = 1\n\x0c\ndef f():\n    return "é", name\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_an_edit_keeps_the_encoding_and_the_line_ends(encoding, newline):
    def saved(text):
        cookie = "# coding: latin-1\n" * (encoding == "latin-1")
        return (cookie + text).replace("\n", newline).encode(encoding)

    source = Source(PATH, saved(TEXT))
    names = [node for node in ast.walk(source.tree) if getattr(node, "id", "") == "name"]
    edits = [Splice(*source.span(node), "ñ") for node in names]
    edits.append(source.insert_lines(99, "f()\n"))
    assert source.splice(edits).data == saved(TEXT.replace("name", "ñ") + "f()\n")


def test_positions_match_pythons_own_in_random_text():
    rng = random.Random(1)
    for _ in range(100):
        words = ["".join(rng.choices("aé漢😀\u2028\x0c\x85", k=3)) for _ in range(6)]
        text = "".join(f"('{word}')" + rng.choice(["\n", "\r\n", ";"]) for word in words)
        source = Source(PATH, text.encode())
        assert [source.segment(node.value)[1:-1] for node in source.tree.body] == words


def test_a_last_line_without_an_ending_gets_one_before_more_is_added():
    source = Source(PATH, b"a = 1")
    assert source.splice([source.insert_lines(2, "b = 2\n")]).data == b"a = 1\nb = 2\n"


@pytest.mark.parametrize(
    "data",
    [
        b"def (",
        b"\xff\xfe",
        b"a = 1\0",
        b"# coding: nonsense\n",
        b"(" * 9_999,
        b"#" * (MAX_SOURCE + 1),
    ],
    ids=["syntax", "utf-16", "nul", "codec", "nesting", "size"],
)
def test_what_is_not_python_is_refused_by_name(data):
    with pytest.raises(SourceError, match=r"app\.py"):
        Source(PATH, data)


def test_text_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(SourceError, match="UTF-8"):
        Source(PATH, b"# coding: ascii\n").splice([Splice(16, 16, "é = 1\n")])
