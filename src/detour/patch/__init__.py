"""An edit and a file's bytes to new bytes, or a refusal. Nothing here touches the disk.

`parse` reads any of the three formats into `FileEdit`s, and `apply` carries one out. A hunk goes
where its text fits in exactly one place; there are no similarity scores.
"""
