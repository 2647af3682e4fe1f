"""Error rates, calibration, fusion and intervals."""
