"""Imports: which one a name needs, and where in the file a person would write it.

This inference is frozen: it is much code for a rare failure, and one more rule wins next to
nothing. Fix a wrong answer, but add no rule to win a case that is declined.
`test_inference_accuracy.py` holds it to its rates.
"""
