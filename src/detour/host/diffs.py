"""Unified diffs that `git apply` accepts."""

import difflib
import io

MAX_DIFFED_BYTES = 4 * 2**20


def unified_diff(name: str, before: bytes | None, after: bytes | None) -> str:
    """Bytes that are not UTF-8 come out as surrogates; encode with `surrogateescape` to apply."""
    if before == after:
        return ""
    old, new = before or b"", after or b""
    if b"\0" in old or b"\0" in new or max(len(old), len(new)) > MAX_DIFFED_BYTES:
        return f"Binary files a/{name} and b/{name} differ\n"
    lines = difflib.unified_diff(
        _lines(old),
        _lines(new),
        "/dev/null" if before is None else f"a/{name}",
        "/dev/null" if after is None else f"b/{name}",
    )
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in io.BytesIO(data)]
