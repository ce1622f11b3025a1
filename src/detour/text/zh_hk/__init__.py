"""Written Hong Kong Cantonese, model-written. It mirrors `en`, key for key."""
