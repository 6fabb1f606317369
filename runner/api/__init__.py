"""The Python interface. Start reading at calls.py."""
