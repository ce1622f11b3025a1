"""One module per rule. Each has `settle(hunk, path)`: the hunk's merged lines, or None."""
