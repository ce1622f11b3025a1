"""The actions on a repository, each with its reversal."""
