"""Error rates, their intervals, and the audit of a benchmark."""
