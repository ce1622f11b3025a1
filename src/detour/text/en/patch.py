from detour.text import Catalog

MESSAGES: Catalog = {
    # Results
    "created": "Created {path} (hash {hash})",
    "updated": "Updated {path} (hash {hash})",
    "unchanged": "{path} already has this content (hash {hash})",
    "deleted": "Deleted {path}",
    "hash": "{path} has hash {hash}",
    "summary": ("Edited {count} file", "Edited {count} files"),
    "no_longer_parses": (
        "{path} parsed before this change and no longer does: {problem}. Correct it, or run "
        "`detour undo`."
    ),
    # Reading an edit
    "no_edit": (
        "Found no edit. Send a unified diff, SEARCH/REPLACE blocks or a `*** Begin Patch` envelope."
    ),
    "unexpected": (
        "Line {line} of the edit belongs to no hunk: `{text}`. Send one format, with every "
        "change inside a hunk."
    ),
    "cut_off": "The edit seems to be cut off: {why}. Send all of it.",
    "never_closed": "the closing {marker} is missing",
    "no_hunks": "no hunk follows the header for {path}",
    "empty_hunk": "its last hunk is empty",
    "short_of_counts": "its last hunk has fewer lines than the @@ header counts",
    "unfinished_line": "its last line, `{text}`, looks unfinished and has no line break",
    "fence": (
        "The new text starts or ends with a code fence, which would be written into the file. "
        "Leave it out; or, if it is meant, send a unified diff with exact counts."
    ),
    "one_divider": (
        "The block at line {line} of the edit needs exactly one ======= line. If the text "
        "itself has one, send a unified diff."
    ),
    "too_many_parts": "One file has more than {limit} headers. Put its hunks under one.",
    "too_many_hunks": "The edit has more than {limit} hunks. Send it in parts.",
    "not_text": "The edit changes a binary file, link or submodule ({path}). Use git for that.",
    "no_file_name": "The edit names no file. Give the file's path.",
    "two_names": (
        "The diff names both {old} and {new}. Give the file's path, or add `rename from` and "
        "`rename to` under a `diff --git` line."
    ),
    "other_file": (
        "The edit is for {named}, not {path}. Leave out the path to change the files that it names."
    ),
    # Placing it
    "about": "{path} was not changed. {problem}",
    "hunk": "Hunk {number}: {why}",
    "line_absent": "the file has no line `{text}`. Copy whole lines as the file has them.",
    "lines_apart": (
        "its lines are in the file, but not together or not indented like this. Copy them as "
        "the file has them."
    ),
    "nearest": "{why} Nearest lines:\n{lines}",
    "no_anchor": "nothing says where it goes. Add the lines above and below it as context.",
    "outside_scope": "its lines are not under `{scope}`. Correct the text after @@.",
    "ambiguous": (
        "it fits in more than one place (lines {lines}). Add context that only one of them has."
    ),
    "overlap": "Hunks {first} and {second} change the same place. Join them into one.",
    "hunk_applied": "its result is already at line {line}. Send the other hunks without it.",
    "part_applied": (
        "It is already as its part of the edit would leave it. Send the other parts without it."
    ),
    "already_applied": "The edit has already been applied; do not send it again.",
    "already_gone": "The file to delete does not exist: it is gone already, or the path is wrong.",
    "already_at": (
        "The edit has already been applied: its new text is at line {line}. Do not send it "
        "again, unless you meant another place; then add context."
    ),
    "changes_nothing": "The edit's old and new text are the same.",
    "placeholder": (
        "`{text}` stands for code that was left out, which would be lost. Write that code out "
        "in full."
    ),
    "note": (
        "`{text}` stands where many lines were left out, which would be lost. Write them out in "
        "full; or, if they are meant to go, remove them in one edit and add the note in another."
    ),
    "borrowed_divider": (
        "The block's only ======= line may be the file's own, so its new text is not known. Send "
        "a unified diff."
    ),
    "fenced_content": (
        "The content is in a code fence, which would be written into the file. Send the file's "
        "text alone; or, if the fence is meant, send a unified diff with exact counts as an edit."
    ),
    "edit_as_content": (
        "The content is an edit (`{text}`), which would be written into the file. Send the file's "
        "whole text; or send the edit to safe_patch, or to `detour patch` without --write."
    ),
    "residue": (
        "`{text}` looks like a line number, a diff's sign or a marker, and would be written into "
        "the file. Send the new lines as the file should have them."
    ),
    "off_by_one": (
        "`{text}` is indented one space more or less than the lines around it could be. Put the "
        "line right after the +, with all of its indentation."
    ),
    "stray_sign": (
        "A hunk changes nothing, though it holds `{text}`. Put each + or - in the first column."
    ),
    "no_such_file": "The file does not exist. Check the path, or send an edit that creates it.",
    "exists": "The edit creates the file, but it exists. Send an edit to its present content.",
    "target_exists": (
        "The new path {path} is taken. Delete that file first, or choose another name."
    ),
    "only_additions": "Every line of a new file must start with +.",
    "more_than_deleted": (
        "The edit deletes the file, but the file has lines that the edit does not show. Read it "
        "again."
    ),
    # The fallback
    "limit_reached": "{advice}\nThis attempt: {problem}",
    "limit": (
        "Two edits in a row have failed. Stop using safe_patch on {path}: send its whole "
        "content with write_file, with base_hash {hash}."
    ),
    "limit_new": (
        "Two edits in a row have failed. Stop using safe_patch on {path}, which does not exist: "
        "send its whole content with write_file, with no base_hash."
    ),
    "limit_command": "{advice} From a shell, pipe the content to: {command}",
    # Files and arguments
    "hash_mismatch": (
        "{path} has changed since it was read, so nothing was written. Redo the change on its "
        "current content, whose hash is {hash}."
    ),
    "hash_gone": (
        "{path} does not exist, so no base hash fits it. Check the path, or leave out the hash "
        "to create it."
    ),
    "one_hash": (
        "A base hash is for one file, and this edit changes several. Leave it out, or send one "
        "file at a time."
    ),
    "outside": (
        "{path} is outside the project, or inside git's or Detour's own folder. Name one of the "
        "project's files."
    ),
    "missing": "{path} does not exist. Check the path.",
    "not_a_file": "{path} is not a regular file. Check the path.",
    "unreadable": "Cannot read {path}: {error}. Check the path and its permissions.",
    "binary": (
        "The file or the input is binary, and Detour edits only text. Use a tool for that format."
    ),
    "too_large": (
        "The file or the input is past the limit of {megabytes} MiB and {lines} lines. Use "
        "another tool for it."
    ),
    "unencodable": (
        "The file's encoding, {encoding}, has no character {character}. Write it as an escape, "
        "or convert the file first."
    ),
    "needs_file": "--read and --write need a FILE.",
    "no_content": (
        "Standard input was empty, so nothing was written. To empty the file, add --base-hash."
    ),
    "needs_stdin": "Send the edit or content on standard input: detour patch [FILE] < edit",
}
