"""Scores, analyses and the report."""
