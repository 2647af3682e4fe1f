"""Compensations, comparisons and score normalisation."""
