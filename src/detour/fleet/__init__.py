"""One flow over many repositories, on this machine or on Temporal workers."""
