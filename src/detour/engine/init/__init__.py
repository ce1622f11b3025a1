"""`detour init`."""
