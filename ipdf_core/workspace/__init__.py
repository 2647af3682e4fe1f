"""A corpus, its model and statistics on disk, and the pipeline that fills it."""
