"""The step ran in the wrong environment or folder."""
