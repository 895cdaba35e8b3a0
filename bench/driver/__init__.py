"""Runs tabq-bench in interleaved rounds, and turns its figures into medians and ratios."""
