"""The second paper: score-spaces, augmented models and their classifier."""
