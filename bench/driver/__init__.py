"""Runs every benchmark once per round, and reports medians of the figures and ratios between benchmarks."""
