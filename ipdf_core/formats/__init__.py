"""Other people's files, one module a family."""
