"""The parts of pages/compare.py."""
