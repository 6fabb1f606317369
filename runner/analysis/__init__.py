"""Metrics, statistics, comparisons and diagnoses."""
