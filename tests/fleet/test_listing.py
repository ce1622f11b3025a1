import random

import pytest

from detour.core.errors import DetourError
from detour.fleet import listing
from detour.fleet.listing import read_list
from detour.fleet.sources import short_name, split_secret

pytestmark = pytest.mark.quick

URL = "https://example.invalid/team/api.git"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(str(tmp_path / "list"))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_list_as_people_save_it(read, tmp_path, encoding, end):
    (tmp_path / "café app").mkdir()
    lines = [
        "# ours",
        "",
        "  café app\t",
        f"{URL}  # the API",
        "./café app/",
        URL[:-4],
        "git@h:a/b",
    ]
    targets = read(end.join(lines).encode(encoding))
    assert [each.repo for each in targets] == ["café app", URL, "git@h:a/b"]
    assert [each.source for each in targets] == [str(tmp_path / "café app"), URL, "git@h:a/b"]


@pytest.mark.parametrize(
    "line", ['"{}"', "'{}',", "- {}", "{},", "\ufeff{}\u00a0", "“{}” # note", "* {} #x"]
)
def test_decoration_is_dropped(read, line):
    assert [each.source for each in read("# list\n" + line.format(URL))] == [URL]


@pytest.mark.parametrize("name", ["part #4", "- odd,", "c:drive", "-rf"])
def test_a_folder_that_exists_is_taken_as_written(read, tmp_path, name):
    (tmp_path / name).mkdir()
    assert read(name)[0].source == str(tmp_path / name)


def test_a_path_starts_at_the_list_then_here_or_at_home(read, tmp_path, isolated):
    for folder in (tmp_path / "a", isolated / "a", isolated / "b"):
        folder.mkdir()
    (tmp_path / "link").symlink_to("a")
    sources = [each.source for each in read("a\nb\n~/a\nlink\nmissing")]
    assert sources == [
        *map(str, (tmp_path / "a", isolated / "b", isolated / "a", tmp_path / "missing"))
    ]


def test_a_secret_is_no_part_of_a_name(read):
    [target] = read(URL.replace("//", "//me:hunter2@") + f"\n{URL}")
    assert target.repo == URL
    assert split_secret(target.source) == (URL, "https://me:hunter2@example.invalid\n")
    assert split_secret("https://me@example.invalid/a")[1] is None


@pytest.mark.parametrize("content", ["", "# none\n\n", b"PK\3\4\0\0", "a" * 10**7, "a" * 5000])
def test_what_is_no_list_is_refused(read, content):
    with pytest.raises(DetourError) as refusal:
        read(content)
    assert refusal.value.error_type == "BAD_LIST"


def test_too_many_are_refused(read, monkeypatch):
    monkeypatch.setattr(listing, "MAX_REPOSITORIES", 2)
    with pytest.raises(DetourError, match="more than 2"):
        read("a\nb\nc")


def test_any_text_gives_distinct_names_and_safe_folders(read):
    chance = random.Random(1)
    pieces = [*"ab/:#@[]\"' ,~-\n\n", "..", "http://", ".git", "é", "\t"]
    for _ in range(300):
        targets = read("first\n" + "".join(chance.choices(pieces, k=40)))
        assert len({each.repo for each in targets}) == len(targets)
        for name in (short_name(each.source) for each in targets):
            assert "/" not in name
            assert name[0] not in ".-"
