"""What a Python project knows: names, imports, annotations, fixtures, environments."""
