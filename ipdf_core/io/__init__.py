"""Other people's files: tables, corpora, models, networks and audio."""
