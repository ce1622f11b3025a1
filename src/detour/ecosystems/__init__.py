"""What each language's own tools can repair."""
