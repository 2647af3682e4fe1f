"""Audio in, frames out."""
