"""Handing in: the zip, its export, and its verification and marking."""
