"""What Detour keeps: the state folder, journals, notices and checkpoints."""
