"""Metrics, comparisons, summaries, tables and plots."""
