"""Anyone's embeddings and back end, made into a representation in memory and a system."""
