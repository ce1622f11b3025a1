"""This machine: processes, their streams, the terminal, files and file locks."""
