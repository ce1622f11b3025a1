"""The door for the Model Context Protocol. It needs the `mcp` extra."""
