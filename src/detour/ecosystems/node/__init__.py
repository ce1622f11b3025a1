"""What a Node project knows: its manifest, its package manager and its tools."""
