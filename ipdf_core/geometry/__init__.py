"""Synthetic examples, small enough to draw, that run through the same code as real speech."""
