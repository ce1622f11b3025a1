"""Missing annotations: evidence proposes a type, and the project's own checker judges it."""
