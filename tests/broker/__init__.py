"""The broker and its files, tested with real processes."""
