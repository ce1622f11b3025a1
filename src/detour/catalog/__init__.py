"""The detours, and their order. Each looks and proposes; none writes."""
