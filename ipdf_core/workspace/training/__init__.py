"""Filling a workspace: the pipeline, imports, tuning, calibration and background jobs."""
