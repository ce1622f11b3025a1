"""One module per detour. Each looks and proposes; none writes."""
