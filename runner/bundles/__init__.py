"""The zip that is handed in: its format, and how two sets of numbers compare."""
