"""Likelihood ratios for new recordings, which depend on how they were recorded."""
