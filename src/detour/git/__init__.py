"""Git itself: its calls, index and remotes, rebasing, uncommitted work and conflicts."""
