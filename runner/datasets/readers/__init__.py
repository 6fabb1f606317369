"""A file or an array becomes a table. `table.py` tells the whole story."""
