import codecs

import pytest

from detour.core.errors import DetourError
from detour.patch.apply import rewrite
from detour.patch.document import MAX_BYTES, MAX_LINES, decode_input
from detour.patch.model import InvalidDiffError
from support.edits import block, patched

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "latin-1": lambda text: text.encode("latin-1"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_stays_as_it_was_saved(save):
    before, after = "café\nthé\nend", "crème\nbrûlée\nthé\nend"
    assert patched(save(before), block("café\n", "crème\nbrûlée\n")) == save(after)
    assert rewrite(after, save(before)) == save(after)


def test_mixed_line_endings_stay_with_their_lines():
    before = b"a\r\nb\nc\r\nd\r\n"
    assert patched(before, block("a\nb\nc\n", "a\nB\nc\nx\n")) == b"a\r\nB\nc\r\nx\r\nd\r\n"
    assert rewrite("a\nb\nx\nd\n", before) == b"a\r\nb\nx\r\nd\r\n"


def test_only_line_feeds_split_lines():
    assert patched("a\fb\u2028c\nd\n", block("d\n", "e\n")) == "a\fb\u2028c\ne\n"


def test_a_diff_may_hold_lines_in_two_encodings():
    assert decode_input("é\n".encode() + "è\n".encode("latin-1")) == "é\nè\n"


@pytest.mark.parametrize(
    ("before", "new", "error_type"),
    [
        (b"a\n\xe9\n", "中\n", "ENCODING"),
        (b"a\n", "\ud800\n", "ENCODING"),
        (b"a\n\0", "b\n", "BINARY_FILE"),
        (codecs.BOM_UTF16_LE + b"a", "b\n", "BINARY_FILE"),
        (b"a\n" * (MAX_LINES + 1), "b\n", "TOO_LARGE"),
        (b"a\n", "b" * MAX_BYTES + "\n", "TOO_LARGE"),
    ],
    ids=["outside latin-1", "surrogate", "nul", "torn utf-16", "many lines", "huge edit"],
)
def test_what_cannot_be_kept_is_refused(before, new, error_type):
    with pytest.raises(DetourError) as refusal:
        patched(before, block("a\n", new))
    assert refusal.value.error_type == error_type


@pytest.mark.parametrize(
    "line",
    [
        "# ... rest of the code unchanged",
        "# Rest of the code remains the same",
        "# rest of the file stays unchanged",
        "// ... existing code ...",
        "/* other methods unchanged */",
        "{/* ... existing JSX ... */}",
        "<!-- rest of the page unchanged -->",
        "... (remaining functions omitted for brevity)",
        "# (previous code remains the same)",
        "[rest of file unchanged]",
        "# Existing code here",
        "# 其餘程式碼不變",
        "# ...",
    ],
)
def test_a_placeholder_is_never_written(line):
    before = b"a = 1\nb = 2\nc = 3\n"
    with pytest.raises(InvalidDiffError, match="left out"):
        rewrite(f"a = 5\n    {line}\n", before)
    assert rewrite(f"a = 5\n{line}\n", before + f"{line}\n".encode())


@pytest.mark.parametrize(
    "line",
    [
        "# The rest of the code assumes a sorted list.",
        "# rest of the line",
        "# unchanged rows are skipped",
        "# Keep existing keys",
        "...rest,",
        "...existing,",
        "...remaining",
        "print('... rest of the code unchanged')",
    ],
)
def test_real_code_is_not_taken_for_a_placeholder(line):
    assert rewrite(f"{line}\n", b"a = 1\nb = 2\n") == f"{line}\n".encode()


@pytest.mark.parametrize(
    "line",
    [
        "# (same as before)",
        "// unchanged",
        "/* no changes here */",
        "# Your existing logic here",
        "# All other code stays exactly the same",
        "pass  # ... rest unchanged",
    ],
)
def test_a_terse_remark_is_a_placeholder_only_where_code_was_lost(line):
    with pytest.raises(InvalidDiffError, match="left out"):
        rewrite(f"a = 5\n{line}\n", b"a = 1\nb = 2\nc = 3\n")
    assert rewrite(f"{line}\na = 1\n", b"a = 1\n") == f"{line}\na = 1\n".encode()


def test_code_added_elsewhere_does_not_hide_what_dots_replaced():
    with pytest.raises(InvalidDiffError, match="left out"):
        rewrite("def f():\n    ...\nx = 1\ny = 2\n", b"def f():\n    a()\n    b()\n")


def test_content_is_not_written_with_its_line_numbers():
    with pytest.raises(InvalidDiffError, match="line number"):
        rewrite("     1\ta = 1\n     2\tb = 3\n", b"a = 1\nb = 2\n")
    assert rewrite("1\ta\n2\tc\n", b"1\ta\n2\tb\n") == b"1\ta\n2\tc\n"
