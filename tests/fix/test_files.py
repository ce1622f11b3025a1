import pytest

from detour import WriteFile

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("after", "mode", "shown"),
    [
        (b"a\n", 0o755, "$ chmod 755 'my run'\n"),
        (b"a\n", 0o644, ""),
        (b"a\n", None, ""),
        (b"b\n", 0o700, "--- a/my run\n+++ b/my run\n@@ -1 +1 @@\n-a\n+b\n$ chmod 700 'my run'\n"),
    ],
)
def test_a_preview_shows_a_change_of_mode(tmp_path, after, mode, shown):
    (tmp_path / "my run").write_bytes(b"a\n")
    (tmp_path / "my run").chmod(0o644)
    assert WriteFile(tmp_path / "my run", b"a\n", after, mode).preview(tmp_path) == shown
