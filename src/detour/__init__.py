"""Detour runs a command, repairs a known failure, verifies the repair and carries on."""
