"""The notice page: a loopback server, and the static files that it serves."""
