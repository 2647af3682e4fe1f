"""The ipdf command."""
