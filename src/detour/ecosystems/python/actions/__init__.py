"""The actions on a Python environment, each with its reversal."""
