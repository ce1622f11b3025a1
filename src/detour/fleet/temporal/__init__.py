"""The fleet on Temporal, which queues the repositories and replaces a worker that dies."""
