"""What other toolkits compute: mixtures, subspaces, features, statistics and embeddings."""
