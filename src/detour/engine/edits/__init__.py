"""Apply a model's edits to a project's files."""
