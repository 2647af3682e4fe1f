"""Recordings, decoded to samples."""
