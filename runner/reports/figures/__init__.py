"""Figures. Only this package imports matplotlib, and never pyplot."""
