"""English. A key `area.name` is the entry `name` of the module `area`."""
