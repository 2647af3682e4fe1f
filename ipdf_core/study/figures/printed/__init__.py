"""Figures for a paper, drawn by Matplotlib. Import this only when one is wanted: it is slow."""
