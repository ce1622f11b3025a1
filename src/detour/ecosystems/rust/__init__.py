"""What Cargo can repair."""
