"""Imports: which one a name needs, and where in the file a person would write it."""
