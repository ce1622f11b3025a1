"""The command line: one module per command, which parses, calls the engine and renders."""
