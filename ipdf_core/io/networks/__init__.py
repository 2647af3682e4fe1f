"""Speaker-embedding networks, from a file, a folder or a hub."""
