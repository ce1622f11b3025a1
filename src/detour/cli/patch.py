"""`detour patch`: apply the edit on stdin, or read or replace a whole file."""

import argparse
import os
import sys

from detour.cli.reply import Reply, tell
from detour.core.errors import UsageError
from detour.engine.edits.results import PatchedFile
from detour.engine.edits.session import PatchSession
from detour.patch.document import MAX_BYTES, decode_input
from detour.text import Message, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="the file to edit (default: the files that the edit names)",
    )
    whole = parser.add_mutually_exclusive_group()
    whole.add_argument("--read", action="store_true", help="print FILE, and its hash on stderr")
    whole.add_argument("--write", action="store_true", help="replace FILE's content with stdin")
    parser.add_argument(
        "--base-hash", metavar="SHA256", help="refuse unless the file still has this hash"
    )
    parser.add_argument(
        "--session",
        metavar="ID",
        help="count failed edits across calls (default: $DETOUR_SESSION)",
    )


def execute(args: argparse.Namespace) -> Reply:
    if (args.read or args.write) and not args.file:
        raise UsageError(say("patch.needs_file"))
    session = PatchSession(session=args.session or os.environ.get("DETOUR_SESSION"))
    if args.read:
        file = session.read_file(args.file)
        if not args.json:
            tell(say("patch.hash", path=file.path, hash=file.hash))
        return Reply(file.as_json(), file.content)
    text = _read_stdin()
    # A forgotten `<` must not empty a file.
    if args.write and not text and not args.base_hash and os.path.exists(args.file):
        raise UsageError(say("patch.no_content"))
    change = session.write_file if args.write else session.safe_patch
    result = change(args.file, text, args.base_hash)
    if not args.json:
        for warning in result.warnings:
            tell(warning)
    return Reply(result.as_json(), "\n".join(str(_describe(file)) for file in result.files))


def _read_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(say("patch.needs_stdin"))
    return decode_input(sys.stdin.buffer.read(MAX_BYTES + 1))


def _describe(file: PatchedFile) -> Message:
    return {
        "created": say("patch.created", path=file.path, hash=file.hash),
        "updated": say("patch.updated", path=file.path, hash=file.hash),
        "unchanged": say("patch.unchanged", path=file.path, hash=file.hash),
        "deleted": say("patch.deleted", path=file.path),
    }[file.change]
