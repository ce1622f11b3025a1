"""What Go's own tools can repair."""
