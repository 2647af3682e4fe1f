"""Systems, and the scoring of trials with them."""
