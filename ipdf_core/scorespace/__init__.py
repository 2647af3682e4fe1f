"""Fisher and generative score-spaces, and augmented models."""
