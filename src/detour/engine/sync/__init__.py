"""Keep a clone level with its upstream."""
