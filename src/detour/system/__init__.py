"""The outside world: processes, git, files, locks and stored state."""
