"""Where a trial is scored: splits, trial lists, cohorts, folds and leakage."""
