"""IPDF Lab."""
