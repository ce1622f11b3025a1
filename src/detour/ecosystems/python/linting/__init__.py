"""A Python project's own linters and formatters, and the imports that they must not remove."""
