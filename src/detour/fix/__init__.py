"""What a proposal is, and the actions that any ecosystem can use."""
