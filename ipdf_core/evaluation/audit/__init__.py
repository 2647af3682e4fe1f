"""What a benchmark's headline error rate hides."""
