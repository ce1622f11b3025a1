"""The operations that every door calls. Each returns a typed result."""
