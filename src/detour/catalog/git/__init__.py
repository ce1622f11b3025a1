"""The detours for git's failures."""
