"""The door for coding agents' hooks, and what installs them. A hook only observes and advises.

It runs after every command, so each module imports only what its own path needs.
"""
