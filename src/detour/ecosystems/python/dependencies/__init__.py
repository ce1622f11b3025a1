"""What a Python project declares, locks, imports and has installed."""
